import { CloopProject, plainTasks } from '../support/cloop.mjs';
import { seconds, timed, times } from '../support/figures.mjs';

const SLOTS = 4;
/** For each task, the seconds that its worker sleeps and the tasks that it waits for. */
const GRAPH = [
  [10, []],
  [2, []],
  [6, []],
  [3, []],
  [4, [2]],
  [8, [4]],
  [2, [2]],
  [7, [3, 5]],
  [5, [1]],
  [3, [7]],
  [9, [6]],
  [4, [8, 10]],
  [6, [9]],
  [2, [10]],
  [5, [12]],
  [3, [11, 13, 14]],
];

/** How long it takes if each task starts, in the plan's order, the instant that it is ready and a slot is free. */
function idealTime(tasks) {
  const ends = new Map();
  for (let now = 0; ends.size < tasks.length; ) {
    const running = () => [...ends.values()].filter((end) => end > now);
    const ready = tasks.filter(({ id, depends_on }) => !ends.has(id) && depends_on.every((on) => ends.get(on) <= now));
    for (const { id, time } of ready.slice(0, SLOTS - running().length)) ends.set(id, now + time);
    now = Math.min(...running());
  }
  return Math.max(...ends.values());
}

export async function graph(setting) {
  const planned = plainTasks(GRAPH.length).map((task, index) => ({ ...task, depends_on: GRAPH[index][1] }));
  const sleeps = GRAPH.map(([sleep]) => (setting.quick ? sleep / 2 : sleep));
  const worker = `set -- ${sleeps.join(' ')}; shift $((id - 1)); sleep $1; echo $id > $id.txt`;
  const project = new CloopProject(setting, planned, worker);
  const wall = await timed(() => project.cloop('run', '-j', String(SLOTS)));
  project.requireCommitted(GRAPH.length);
  const ideal = idealTime(planned.map((task, index) => ({ ...task, time: sleeps[index] * 1000 })));
  return [
    {
      measure: `Uneven graph of ${GRAPH.length} sleeping workers, \`-j ${SLOTS}\`, start to exit`,
      cloop: `${times(wall / ideal)} (${seconds(wall)})`,
      beside: `with no overhead: ${seconds(ideal)}`,
      target: '1.15 x',
      met: wall / ideal <= 1.15,
    },
  ];
}
