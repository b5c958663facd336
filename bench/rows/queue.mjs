import { CloopProject, INSTANT, plainTasks } from '../support/cloop.mjs';
import { against, seconds, timed } from '../support/figures.mjs';

const TASKS = plainTasks(8);

/** Runs the tasks in a project whose suite sleeps, and notes how many of the tasks' files each of its runs saw. */
async function runWithSuite(setting, { work, suite, slots, verify }) {
  const worker = `sleep ${work}; ${INSTANT}`;
  const project = new CloopProject(setting, TASKS, worker, { commands: ['suite'], ...verify });
  project.write('../home/bin/suite', `#!/bin/sh\nls | grep -c '\\.txt$' >> "$HOME/suite"\nsleep ${suite}\n`);
  const wall = await timed(() => project.cloop('run', '-j', String(slots)));
  project.requireCommitted(TASKS.length);
  project.requireVerified(TASKS.length);
  const seen = project.notes('suite').map(Number);
  const unchecked = TASKS.find(({ id }) => !seen.includes(id));
  if (unchecked) throw new Error(`The suite never ran on the tree of commit ${unchecked.id} of ${TASKS.length}.`);
  return { wall, runs: seen.length };
}

export async function queue(setting) {
  const time = setting.quick ? 1 : 3;
  const ideal = 3 * time * 1000;
  const line = async (measure, limit, verify) => {
    const { wall, runs } = await runWithSuite(setting, { work: time, suite: time, slots: TASKS.length, verify });
    return {
      measure,
      ...against(limit, wall / ideal, `${seconds(wall)}, ${runs} suite runs`),
      beside: `the work and two suite runs: ${seconds(ideal)}`,
    };
  };
  return [
    await line(`Eight tasks at \`-j 8\`, ${time} s of work each and a ${time} s suite, start to exit`, 2),
    await line('The same with `verify.max_concurrent: 8`', 1.4, { max_concurrent: TASKS.length }),
  ];
}

export async function suite(setting) {
  const { runs } = await runWithSuite(setting, { work: 0, suite: 0, slots: 1 });
  const limit = TASKS.length + 1;
  return [
    {
      measure: "Runs of the project's suite, eight tasks in a row with no tests of their own",
      cloop: String(runs),
      beside: `one for the base and one for each commit: ${limit}`,
      target: `at most ${limit}`,
      met: runs <= limit,
    },
  ];
}
