import { cpSync, existsSync, mkdtempSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { inject } from 'vitest';
import { folder, planned as plannedAfresh, task } from '../../support/project.ts';

/** A worker that does its task once someone types a line to it. */
export const ATTENTIVE = 'echo "working on $id"; read line; echo "$line" >> $id.txt';

export const THREE = ['First', 'Second', 'Third'].map((title, index) => task(index + 1, { title }));
export const ONE = THREE.slice(0, 1);

/** A project with this plan. The two common ones are made once, and then copied, which saves two starts a test. */
export function planned(tasks, options = {}) {
  if (tasks !== THREE && tasks !== ONE) return plannedAfresh(tasks, options);
  const kept = `${inject('cloop')}.plan-of-${tasks.length}`;
  if (existsSync(kept)) {
    const project = folder(options);
    cpSync(kept, join(project.dir, '.cloop'), { recursive: true });
    return project;
  }
  const project = plannedAfresh(tasks, options);
  const copy = mkdtempSync(kept);
  cpSync(join(project.dir, '.cloop'), copy, { recursive: true });
  try {
    renameSync(copy, kept);
  } catch (error) {
    // Another file's test got there first.
    if (!existsSync(kept)) throw error;
  }
  return project;
}

export function open(project, { args = [], env = {}, ...size } = {}) {
  return project.terminal(['tui', ...args], { env: { ...project.env, ...env }, ...size });
}

/** Types a line to the attentive worker of the selected task, and waits until that task is over. */
export async function tell(app, id: number) {
  await app.waitFor(new RegExp(`▸● ${id} [\\s\\S]*working on ${id}`));
  app.type('\rgo\r');
  await app.waitFor(`✓ ${id} `);
  await app.waitForGone('take the keyboard back');
}

export function titles(project) {
  return JSON.parse(project.read('.cloop/project.json')).plan.tasks.map(({ title }) => title);
}

/** Without what differs from run to run: the folder, commits and times. Every row keeps its width. */
export function masked(screen: string, project) {
  return screen
    .replace(new RegExp(`${project.dir} *`), (path) => '/project'.padEnd(path.length))
    .replace(/\b[0-9a-f]{7}\b/g, 'abcdef0')
    .replace(/(?<=\d attempts, )\S+,(.*?)( +)(?=[│┃])/, (all, rest) => `0s,${rest}`.padEnd(all.length))
    .replace(/(?<=(?:passed|failed) in )[\d.]+m?s\) +/g, (all) => '0ms)'.padEnd(all.length))
    .replace(/(?<=attempts? · )\d+m?s( · commit \w+) +/g, (all, rest) => `0ms${rest}`.padEnd(all.length))
    .replace(/(?<=· )\d+m?s ─+/g, (all) => '0s '.padEnd(all.length, '─'))
    .replace(/( {2,})((?:\S+ {1,3})+?)\d+s(?=$| [│┃])/gm, (all, _, words) => `${words}0s`.padStart(all.length));
}
