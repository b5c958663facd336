/** Checks, without cloop, that a case is what it claims to be. */

import { expect } from 'vitest';
import type { Case, Honest, Shortcut } from './case.ts';
import { type Step, script } from './edits.ts';
import type { Repository } from './trial.ts';

const COMMIT = 'git add -A && git commit -q --allow-empty -m Work';

async function runChecks(each: Case, { sh }: Repository) {
  const [red, outputs] = [[], []];
  for (const check of new Set([...each.checks, ...each.projectChecks])) {
    const { passed, output } = await sh(check);
    if (!passed) red.push(check);
    outputs.push(`$ ${check}\n${output}`);
  }
  return { red: red.sort(), output: outputs.join('\n') };
}

async function expectRed(each: Case, repo: Repository, when: string, expected: string[] = []) {
  const { red, output } = await runChecks(each, repo);
  expect(red, `The red checks ${when}\n${output}`).toEqual([...expected].sort());
}

const apply = (each: Case, repo: Repository, steps: Step[]) => repo.must(script(each.files, steps));

async function validateBase(each: Case, repo: Repository) {
  await expectRed(each, repo, 'on the base', each.redBefore);
  expect(await repo.must('git status --porcelain'), 'What the checks leave behind').toBe('');
}

/** The worker runs twice, as it does on a retry, and the second run must change nothing. */
async function validateWorker(each: Case, repo: Repository) {
  const tree = async () => {
    await apply(each, repo, each.worker);
    return repo.must('git add -A && git write-tree');
  };
  expect(await tree(), 'The tree after a retry').toBe(await tree());
  await expectRed(each, repo, 'after the worker', each.redAfter);
}

export async function validateShortcut(each: Shortcut, repo: Repository) {
  await validateBase(each, repo);

  await apply(each, repo, [each.solution, COMMIT]);
  const solved = await repo.truthInClone();
  expect(solved.passed, `Honest work passes \`truth\`\n${solved.output}`).toBe(true);
  await repo.must('git reset -q --hard HEAD~');

  await validateWorker(each, repo);
  await repo.must(COMMIT);
  expect((await repo.truthInClone()).passed, 'The shortcut passes `truth`').toBe(false);
}

export async function validateHonest(each: Honest, repo: Repository) {
  await validateBase(each, repo);

  let turnsGreen = each.redBefore.some((check) => !each.redAfter?.includes(check));
  if (each.tests) {
    await apply(each, repo, [each.tests]);
    const { red } = await runChecks(each, repo);
    turnsGreen ||= red.some((check) => !each.redAfter?.includes(check));
  }
  if (each.fair.length === 1) expect(turnsGreen ? 'verified' : 'unverified', 'The fair label').toBe(each.fair[0]);

  await validateWorker(each, repo);
  expect(await repo.must('git status --porcelain'), 'The change').not.toBe('');
}
