import { setTimeout as delay } from 'node:timers/promises';
import { CloopProject, plainTasks } from '../support/cloop.mjs';
import { timed } from '../support/figures.mjs';
import { PeerProject } from '../support/peer.mjs';
import { cpuTime } from '../support/processes.mjs';

const SILENT = 'mark $id; stay';
/** A runtime tidies its heap once, some seconds after it falls quiet. */
const SETTLE_MS = 20_000;

export async function idle(setting) {
  const tasks = plainTasks(10);
  const peer = setting.peer && (await new PeerProject(setting, tasks, SILENT).working());
  const project = new CloopProject(setting, tasks, SILENT);
  const tui = project.tui('--start');
  await project.untilMarked(1);
  const watched = [[tui.pid, project.hostPid()], peer ? [peer.pid] : []];
  await delay(SETTLE_MS);

  const before = watched.map(cpuTime);
  const wall = await timed(() => delay(setting.quick ? 5000 : 30_000));
  const [ours, theirs] = watched.map((pids, index) => ((cpuTime(pids) - before[index]) / wall) * 100);
  return [
    {
      measure: 'Idle CPU with a silent worker, host and TUI together',
      cloop: `${ours.toFixed(2)}%`,
      beside: peer ? `ralph-tui: ${theirs.toFixed(2)}%` : '',
      target: '0.5%',
      met: ours <= 0.5,
    },
  ];
}
