import { setTimeout as delay } from 'node:timers/promises';
import { CloopProject, plainTasks } from '../support/cloop.mjs';
import { against, ms, thousands } from '../support/figures.mjs';
import { cleanUp } from '../support/place.mjs';
import { runPerTask } from './tasks.mjs';

/** Commits and checks out that many different files, twenty to a folder. */
async function addFiles(project, count) {
  const data = (text) => `data ${text.length}\n${text}\n`;
  const files = Array.from({ length: count }, (_, n) => {
    const path = `src/area-${Math.floor(n / 1000)}/part-${Math.floor(n / 20)}/file-${n}.js`;
    return `M 100644 inline ${path}\n${data(`export const value = ${n};\n`)}`;
  });
  const header = `commit refs/heads/main\ncommitter Bench <bench@example.com> now\n${data('Add the code')}`;
  project.write('../home/import', `${header}from refs/heads/main^0\n${files.join('')}`);
  project.run('sh', '-c', 'git fast-import --quiet --date-format=now < "$HOME/import" && git reset -q --hard');
  // git rereads every file that is as new as its index, which few are in a checkout that has been in use.
  await delay(1100);
  project.run('git', 'update-index', '--refresh', '--force-write-index');
  project.flush();
}

async function perTaskAmong(setting, fileCount, taskCount) {
  const project = new CloopProject(setting, plainTasks(taskCount + 1));
  await addFiles(project, fileCount);
  const time = runPerTask(project, taskCount);
  const kept = Number(project.run('sh', '-c', 'git ls-tree -r HEAD src | wc -l'));
  if (kept !== fileCount) throw new Error(`The last commit holds ${kept} of ${fileCount} files.`);
  await cleanUp();
  return time;
}

export async function files(setting) {
  const [few, taskCount] = setting.quick ? [500, 5] : [10_000, 20];
  const small = await perTaskAmong(setting, few, taskCount);
  const large = await perTaskAmong(setting, few * 10, taskCount);
  return [
    {
      measure: `Per task in a repository of ${thousands(few * 10)} files`,
      ...against(3, large / small, ms(large), `that at ${thousands(few)}`),
      beside: `of ${thousands(few)} files: ${ms(small)}`,
    },
  ];
}
