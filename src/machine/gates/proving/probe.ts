/** Breaks the changed code on purpose, to see whether the tests that pass with it look at the result. */
import { posix } from 'node:path';
import { passed } from '../../../state/model/plan/check.ts';
import { failsToLoad } from '../../../state/model/proof/check-kinds.ts';
import { contains } from '../../../state/model/proof/syntax.ts';
import { isGreen, pairTests, type TestResult } from '../../../state/model/proof/test-results.ts';
import type { TreeEdit } from '../../ports.ts';
import type { TaskRun } from '../../task/task-run.ts';
import type { Outcome } from '../check-runner.ts';
import type { Inspection } from '../tamper/index.ts';
import { type ChangedCode, changedCode } from './changed-code.ts';
import { changedFunctions, withEmptyBodies } from './empty-bodies.ts';
import { type Mutant, mutantsOf } from './mutants.ts';
import type { Witness } from './witnesses.ts';

const MUTANTS = 7;
/** The upper limit. Extra mutants are tried while none has been noticed, and to replace those that do not compile. */
const MOST_MUTANTS = 14;
/** A mutant that takes this much longer than the change is in an endless loop. */
const PATIENCE = { times: 4, plus_ms: 5000 };

/**
 * How a check reacted to broken code. `by others`: some tests failed, but not those that vouch for the change. `cut
 * short`: another test crashed the run first, as a panic does in Go. `unclear`: it never got as far as the tests.
 */
const REACTIONS = ['noticed', 'by others', 'cut short', 'unnoticed', 'unclear'] as const;
type Reaction = (typeof REACTIONS)[number];

export interface Probe {
  /**
   * `looks`: the tests look at the result. `hollow`: they do not. `unknown`: on the base they only failed to load, and
   * nothing could be tried.
   */
  finding: 'looks' | 'hollow' | 'unknown';
  /** The tests pass with the changed functions emptied. */
  passWhenEmptied: boolean;
  caught: number;
  survivors: Mutant[];
}

/**
 * For a check that failed on the base only because the new code was missing. True unless it passes with that code
 * emptied.
 */
export async function needsTheCode(
  taskRun: TaskRun,
  witness: Witness,
  inspection: Inspection,
  signal: AbortSignal,
): Promise<boolean> {
  const code = changedCode(inspection.product);
  const scripts = code.flatMap((file) => (file.isNew && !withEmptyBodies(file) ? { path: file.path, text: '' } : []));
  const edits = [...emptied(code), ...scripts];
  return edits.length === 0 || !passed((await runOn(taskRun, witness, edits, 'emptied', signal)).verdict);
}

export async function probeTests(
  taskRun: TaskRun,
  all: readonly Witness[],
  inspection: Inspection,
  signal: AbortSignal,
): Promise<Probe> {
  const witnesses = distinct(all);
  const code = changedCode(inspection.product);
  const ran = witnesses.some((witness) => witness.ran);
  const reactionTo = async (edits: TreeEdit[], on: 'emptied' | 'mutant', asked = witnesses): Promise<Reaction> => {
    const reactions: Reaction[] = [];
    for (const witness of asked) {
      reactions.push(reactionOf(witness, await runOn(taskRun, witness, edits, on, signal)));
      if (reactions.includes('noticed')) break;
    }
    return REACTIONS.find((each) => reactions.includes(each)) ?? 'unclear';
  };

  const emptying = async (bodies: TreeEdit[]): Promise<Reaction> =>
    bodies.length === 0 ? 'unclear' : reactionTo(bodies, 'emptied');
  const reactionToEmptied = async (): Promise<Reaction> => {
    const toAll = await emptying(emptied(code));
    return toAll === 'cut short' ? emptying(emptied(code, inspection.tests.newWords)) : toAll;
  };
  const mustEmpty = !ran || readsSource(inspection);
  const toEmptied = mustEmpty ? await reactionToEmptied() : 'unclear';
  const passWhenEmptied = stillPass(toEmptied);
  // Even a test that asserts nothing notices a mutant that crashes, so in this case only mutants outside the functions
  // count.
  const functions = code.flatMap((file) => changedFunctions(file).map((node) => ({ path: file.path, node })));
  const counts = (mutant: Mutant): boolean =>
    !passWhenEmptied || !functions.some(({ path, node }) => path === mutant.path && contains(node, mutant));

  const probe = { passWhenEmptied, caught: 0, survivors: [] as Mutant[] };
  const deadline = taskRun.ports.now().getTime() + taskRun.run.policy.mutation_ms;
  const hasTimeFor = (asked: readonly Witness[]): boolean =>
    asked.reduce((time, { outcome }) => time + outcome.verdict.duration_ms, taskRun.ports.now().getTime()) < deadline;
  let noticed = false;
  for (const mutant of mutantsOf(code).slice(0, MOST_MUTANTS)) {
    const isEnough = probe.caught + probe.survivors.length >= MUTANTS && (noticed || passWhenEmptied);
    if (isEnough || !hasTimeFor(witnesses)) break;
    taskRun.ports.panes.say(taskRun.pane, `Mutant: ${mutant.description}`);
    const reaction = await reactionTo([{ path: mutant.path, text: mutant.text() }], 'mutant');
    if (reaction === 'unnoticed') probe.survivors.push(mutant);
    else if (reaction !== 'unclear') probe.caught++;
    noticed ||= reaction === 'noticed' && counts(mutant);
  }

  // If the suite was narrowed, the rest of it may still catch what the change's own tests missed.
  const wholes = witnesses.flatMap(({ narrowed, ...witness }) =>
    narrowed ? { ...witness, outcome: narrowed.whole } : [],
  );
  for (const mutant of wholes.length > 0 && noticed ? probe.survivors : []) {
    const isCaught = async (): Promise<boolean> =>
      !['unnoticed', 'unclear'].includes(
        await reactionTo([{ path: mutant.path, text: mutant.text() }], 'mutant', wholes),
      );
    if (!hasTimeFor(wholes)) mutant.description += " (tried on the change's own test files)";
    else if (await isCaught()) {
      probe.survivors = probe.survivors.filter((each) => each !== mutant);
      probe.caught++;
    }
  }

  // A single survivor may be an equivalent mutant. Emptying the code shows whether it is, or the tests check nothing.
  const missedSome = probe.survivors.length > 1 || probe.survivors.some(({ isSure }) => isSure);
  const missedAll = missedSome && !(toEmptied === 'noticed' && probe.caught > probe.survivors.length);
  if (noticed) return { ...probe, finding: 'looks' };
  if (missedAll || passWhenEmptied) return { ...probe, finding: 'hollow' };
  if (!mustEmpty && probe.survivors.length > 0 && stillPass(await reactionToEmptied()))
    return { ...probe, passWhenEmptied: true, finding: 'hollow' };
  return { ...probe, finding: ran || toEmptied === 'noticed' ? 'looks' : 'unknown' };
}

function stillPass(reaction: Reaction): boolean {
  return reaction === 'unnoticed' || reaction === 'by others';
}

/** A test that searches the text of the changed code notices mutants without ever running it. */
function readsSource({ testCode, product }: Inspection): boolean {
  const names = product.map(({ path }) => posix.basename(path));
  const reads = (line: string): boolean =>
    /getsource|include_str!/.test(line) || (/read|open\(/i.test(line) && names.some((name) => line.includes(name)));
  return testCode.some(({ after }) => after?.text.split('\n').some(reads));
}

/** Sorts quickest first, and drops a check whose tests a quicker one also runs. */
function distinct(witnesses: readonly Witness[]): Witness[] {
  const seen = new Set<string>();
  return witnesses
    .toSorted((a, b) => a.outcome.verdict.duration_ms - b.outcome.verdict.duration_ms)
    .filter((witness) => {
      const names = vouchers(witness).map(({ file, name }) => `${file}\n${name}`);
      const isNew = names.length === 0 || names.some((name) => !seen.has(name));
      for (const name of names) seen.add(name);
      return isNew;
    });
}

export function vouchers({ failed, unloaded }: Witness): TestResult[] {
  return [...failed, ...unloaded];
}

function emptied(code: readonly ChangedCode[], names?: ReadonlySet<string>): TreeEdit[] {
  return code.flatMap((file) => {
    const text = withEmptyBodies(file, names);
    return text === null ? [] : { path: file.path, text };
  });
}

async function runOn(
  taskRun: TaskRun,
  { check, outcome, narrowed }: Witness,
  edits: TreeEdit[],
  on: 'emptied' | 'mutant',
  signal: AbortSignal,
): Promise<Outcome> {
  const tree = await taskRun.ports.repository.editTree(taskRun.saved.change.tree, [
    ...edits,
    ...(narrowed?.edits ?? []),
  ]);
  const timeout = `${Math.ceil(outcome.verdict.duration_ms * PATIENCE.times + PATIENCE.plus_ms)}ms`;
  return taskRun.checkAside({ ...check, timeout }, tree, on, signal);
}

function reactionOf(witness: Witness, { verdict, tests }: Outcome): Reaction {
  const { output, exit_code } = verdict;
  if (exit_code === null) return /time/i.test(output.slice(-200)) ? 'noticed' : 'unclear';
  if (!witness.outcome.tests) return passed(verdict) ? 'unnoticed' : failsToLoad(output) ? 'unclear' : 'noticed';
  const now = pairTests(witness.outcome.tests.tests.filter(isGreen), tests?.tests ?? []);
  // A script with no named tests counts as one test, for which a crash is the only way to fail.
  const fails = (test: TestResult): boolean =>
    now.get(test)?.status === 'failed' || (now.get(test)?.status === 'broken' && !failsToLoad(output));
  const own = vouchers(witness);
  if (own.some(fails)) return 'noticed';
  const ownPass = own.every((test) => now.get(test)?.status === 'passed');
  if ([...now.keys()].some(fails)) return ownPass ? 'by others' : 'cut short';
  return ownPass ? 'unnoticed' : 'unclear';
}
