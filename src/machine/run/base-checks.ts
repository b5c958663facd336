/** Runs the project's checks on a base, to see whether the workspace is usable and what fails before any work. */

import {
  type Check,
  causeIn,
  checkName,
  type ProjectCheck,
  passed,
  type Verdict,
  withSoundGuesses,
} from '../../state/model/plan/check.ts';
import type { RunEnd } from '../../state/model/project.ts';
import { recordFirstBase, recordGreenChecks, recordGuess } from '../../state/model/transitions/checks.ts';
import { inform, warn } from '../effects.ts';
import { isComparable, type Outcome } from '../gates/check-runner.ts';
import type { Checkout } from '../ports.ts';
import type { BaseResult, RunScope } from './scope.ts';

export interface Base {
  tree: string;
  files: Checkout;
  detected: readonly ProjectCheck[];
  /** Never runs in the user's files, since a guessed check may turn out to edit them. */
  tryGuess(check: Check): Promise<Outcome>;
  verdictsOf(checks: readonly Check[]): Promise<Verdict[]>;
}

export function isForEveryChange({ when, paths }: Check): boolean {
  return when !== 'final' && !paths;
}

export async function checkProjectOnBase(run: RunScope, base: Base): Promise<BaseResult> {
  await tryGuesses(run, base);
  const { guesses } = run.ports.store.project();
  const checks = withSoundGuesses(base.detected, (name) => guesses?.[name] === true);
  const verdicts = await base.verdictsOf(checks.filter(isForEveryChange));
  const end = endForMissing(base, verdicts);
  if (!end) recordStart(run, base.tree, verdicts);
  return { end, verdicts };
}

/** Tries each guessed check once for a goal, to see whether it can be used. */
async function tryGuesses({ ports: { store } }: RunScope, { detected, tryGuess }: Base): Promise<void> {
  const isUntried = (check: ProjectCheck): boolean => store.project().guesses?.[checkName(check)] === undefined;
  for (const check of detected.filter((each) => each.guess && isUntried(each))) {
    const { verdict } = await tryGuess(check);
    const works = !verdict.left && (passed(verdict) || (verdict.tests?.passed ?? 0) > 0);
    store.update(recordGuess, verdict.command, works);
    const fault = verdict.left ? 'edits files' : 'fails before any work';
    if (!works) inform(store, `\`${verdict.command}\` ${fault}, so it is not used as a check.`);
  }
}

/**
 * Ends the run if a check cannot run for lack of something. It would otherwise count as always red, and guard nothing.
 */
function endForMissing({ files }: Base, verdicts: readonly Verdict[]): RunEnd | null {
  for (const verdict of verdicts) {
    const missing = files.missing(verdict);
    if (missing)
      return { kind: 'needs_user', message: `\`${verdict.command}\` cannot run: ${missing} Then: cloop run` };
  }
  return null;
}

function recordStart({ ports: { store }, checks, policy }: RunScope, tree: string, verdicts: readonly Verdict[]): void {
  if (store.project().start) {
    store.update(recordGreenChecks, verdicts);
    return;
  }
  const comparable = verdicts.flatMap((verdict) => (isComparable(checks.recall(verdict)) ? verdict.command : []));
  store.update(recordFirstBase, tree, verdicts, comparable);
  const remedy = policy.in_place
    ? 'Mend it, or set verify.commands.'
    : 'If it passes in your checkout, the workspace lacks something: set worktree.setup, worktree.copy or worktree.link.';
  for (const verdict of verdicts.filter((each) => !passed(each))) {
    const ran = verdict.status === 'failed';
    const how = ran ? 'is red before any work' : `could not run before any work (${causeIn(verdict)})`;
    const effect = comparable.includes(verdict.command)
      ? 'so only a new failure in it fails a task'
      : 'so you will be asked before work lands over it';
    warn(store, `\`${verdict.command}\` ${how}, ${effect}. ${remedy}`);
  }
}
