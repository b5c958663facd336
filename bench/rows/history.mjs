import { join } from 'node:path';
import { CloopProject, INSTANT, JOURNAL, plainTasks } from '../support/cloop.mjs';
import { against, interleaved, kilobytes, megabytes, ms, thousands, timed } from '../support/figures.mjs';

const DESCRIPTION = 'Do this chore with care. '.repeat(80);
const REPORT = 'Wrote the file and ran its check. '.repeat(10);
/** Loaded into a Node process, it notes the peak of its memory, in KB. */
const NOTE_MEMORY = `const fs = require('node:fs');
process.on('exit', () => {
  const peak = fs.readFileSync('/proc/self/status', 'utf8').match(/VmHWM:\\s+(\\d+)/)[1];
  fs.writeFileSync(process.env.HOME + '/memory', peak + '\\n');
});
`;

/** The bytes that cloop keeps for a plan of that many tasks, once each has been edited. */
function diskAfterEdits(setting, count) {
  const tasks = plainTasks(count).map((task) => ({ ...task, description: DESCRIPTION }));
  const project = new CloopProject(setting, tasks);
  for (const { id } of tasks) project.cloop('task', 'tag', String(id), 'edited');
  const usage = project.run('du', '--bytes', '--summarize', '--total', '.cloop', join(project.home, '.cloop'));
  const versions = JSON.parse(project.cloop('plan', 'history', '--json')).length;
  if (versions !== count + 1) throw new Error(`The plan has ${versions} versions after ${count} edits.`);
  if (!project.cloop('plan', 'diff', '1', '2').includes('edited')) throw new Error('The first edit is not on record.');
  return Number(usage.match(/(\d+)\s+total/)[1]);
}

function disk(setting) {
  const few = setting.quick ? 2 : 10;
  const [small, large] = [few, few * 10].map((count) => diskAfterEdits(setting, count));
  return {
    measure: `Disk for a plan of ${few * 10} tasks and as many edits`,
    ...against(15, large / small, kilobytes(large), `that at ${few}`),
    beside: `${few} tasks and edits: ${kilobytes(small)}`,
  };
}

/** A project whose journal repeats what one real task wrote there, as further steps, up to that many lines. */
function withJournal(setting, lines) {
  const project = new CloopProject(setting, plainTasks(2), `${INSTANT}; echo ${REPORT}`);
  project.runSteps(1);
  project.requireVerified(1);
  const entries = project.journal();
  const ofTask = entries.filter(({ task_id }) => task_id === 1);
  let step = 1;
  while (entries.length < lines) {
    step++;
    entries.push(...ofTask.map((entry) => ('step' in entry ? { ...entry, step } : entry)));
  }
  project.write(JOURNAL, entries.map((entry) => `${JSON.stringify(entry)}\n`).join(''));
  project.flush();
  return { project, lastSteps: [step - 2, step - 1, step].join() };
}

function showLast({ project, lastSteps }, ...nodeOptions) {
  const [node, cloop] = project.argv;
  const shown = project.run(node, ...nodeOptions, cloop, 'log', '--last', '3');
  const steps = shown.match(/(?<=\(--step )\d+/g)?.join();
  if (steps !== lastSteps) throw new Error(`The log showed steps ${steps} instead of ${lastSteps}.`);
}

function memoryOf(journal) {
  showLast(journal, '--require', journal.project.write('../home/note-memory.cjs', NOTE_MEMORY));
  return Number(journal.project.notes('memory')[0]) * 1024;
}

async function log(setting) {
  const few = setting.quick ? 3000 : 30_000;
  const journals = [few, few * 10].map((lines) => withJournal(setting, lines));
  const { small, large } = await interleaved(setting.quick ? 3 : 7, {
    small: () => timed(() => showLast(journals[0])),
    large: () => timed(() => showLast(journals[1])),
  });
  const [smallMemory, largeMemory] = journals.map(memoryOf);
  const of = `that at ${thousands(few)}`;
  return [
    {
      measure: `\`cloop log --last 3\`, with a journal of ${thousands(few * 10)} lines`,
      ...against(1.5, large / small, ms(large), of),
      beside: `of ${thousands(few)} lines: ${ms(small)}`,
    },
    {
      measure: 'Peak memory of that command',
      ...against(1.5, largeMemory / smallMemory, megabytes(largeMemory), of),
      beside: `of ${thousands(few)} lines: ${megabytes(smallMemory)}`,
    },
  ];
}

export async function history(setting) {
  return [disk(setting), ...(await log(setting))];
}
