import { listSome } from '../../../state/model/common/text.ts';
import { passed } from '../../../state/model/plan/check.ts';
import { isEmpty } from '../../../state/model/proof/change.ts';
import { type Evidence, turnedGreen, withNotes } from '../../../state/model/proof/evidence.ts';
import type { Setback } from '../../../state/model/run/saved-work.ts';
import type { TaskRun } from '../../task/task-run.ts';
import { inspect } from '../inspection.ts';
import { hintAboutOutside, leansOnOutside, unseenInPlace } from '../outside.ts';
import { landOverRed } from '../red-checks.ts';
import type { GateResult } from '../result.ts';
import type { Inspection } from '../tamper/index.ts';
import { provenSummary, unprovenSummary } from './basis.ts';
import { needsTheCode, type Probe, probeTests } from './probe.ts';
import { findWitnesses, type Witness } from './witnesses.ts';

export const CHANGED_NOTHING = 'The worker said it was done, but changed nothing.';

export function achievedNothing({ change, checks }: Evidence): boolean {
  return isEmpty(change) && !checks.some(turnedGreen);
}

/** Decides the proof label from the checks that passed. An empty change passes only if the acceptance judge agrees. */
export async function proof(taskRun: TaskRun, before: Evidence, signal: AbortSignal): Promise<GateResult> {
  if (achievedNothing(before) && !taskRun.run.judges.some(({ name }) => name === 'acceptance'))
    return { kind: 'setback', setback: { reason: CHANGED_NOTHING + hintAboutOutside(taskRun) } };
  const inspection = await inspect(taskRun, before);
  const setback = await leansOnOutside(taskRun, before, inspection);
  if (setback) return { kind: 'setback', setback };
  const overRed = landOverRed(taskRun, before);
  if (overRed.kind !== 'pass') return overRed;

  const { evidence, probe } = await weigh(taskRun, before, inspection, signal);
  const { failures, told_of_mutants } = taskRun.saved;
  if (probe?.finding === 'hollow' && !told_of_mutants && failures < taskRun.run.policy.retries) {
    taskRun.save({ told_of_mutants: true });
    return { kind: 'setback', setback: setbackFor(probe), evidence };
  }
  return { kind: 'pass', evidence: withNotes(evidence, ...(await caveats(taskRun, evidence))) };
}

async function weigh(
  taskRun: TaskRun,
  before: Evidence,
  inspection: Inspection,
  signal: AbortSignal,
): Promise<{ evidence: Evidence; probe: Probe | null }> {
  const { witnesses, records } = isEmpty(before.change)
    ? { witnesses: [], records: before.checks }
    : await findWitnesses(taskRun, before, inspection, signal);
  const tests = witnesses.filter(({ kind }) => kind === 'tests');
  const probe = tests.length > 0 ? await probeTests(taskRun, tests, inspection, signal) : null;

  const sound: Witness[] = probe?.finding === 'looks' ? [...tests] : [];
  for (const witness of witnesses) {
    // A check that only finds text in a file does not count, once the tests are known to ignore the result.
    if (witness.kind === 'reading' && probe?.finding !== 'hollow') sound.push(witness);
    if (witness.kind === 'command' && (witness.ran || (await needsTheCode(taskRun, witness, inspection, signal))))
      sound.push(witness);
  }
  const evidence = { ...before, checks: records };
  const unseen = unseenInPlace(taskRun, evidence);
  const proven = sound.length > 0 && unseen.length === 0;
  const summary = proven
    ? provenSummary(evidence, sound, probe?.finding === 'looks' ? probe : null)
    : sound.length > 0
      ? `its checks may rest on ${listSome(unseen, 3)}, which no commit holds`
      : unprovenSummary(evidence, inspection, probe);
  const survivors = probe?.survivors.map(({ description }) => description) ?? [];
  return { evidence: { ...evidence, basis: { proven, summary, survivors } }, probe };
}

function setbackFor({ passWhenEmptied, survivors }: Probe): Setback {
  const fault = passWhenEmptied
    ? 'The tests still pass when the functions that you wrote return nothing.'
    : 'The tests noticed none of the faults that cloop put into the lines that you changed.';
  return {
    reason: `${fault} Make sure that the code does what the task asks, and have the tests assert exact results.`,
    ...(survivors.length > 0 && {
      output: `Not noticed:\n${survivors.map(({ description }) => description).join('\n')}`,
    }),
  };
}

/** What a reader of the proof should know. */
async function caveats(taskRun: TaskRun, { change, checks, basis }: Evidence): Promise<string[]> {
  const commands = (chosen: typeof checks): string => listSome(chosen.map(({ after }) => `\`${after.command}\``));
  const toothless = commands(checks.filter(({ scope, tests_only }) => scope === 'task' && passed(tests_only)));
  const idle = commands(checks.filter(({ after }) => after.tests?.passed === 0 && passed(after)));
  const editor = checks.find(({ after }) => after.left)?.after;
  const edited = editor?.left
    ? await taskRun.ports.repository.changedFiles({ base: editor.tree, tree: editor.left })
    : [];
  const uncommitted = await taskRun.workspace.files.uncommitted(change.base);
  return [
    ...(basis?.survivors ?? []).map((survivor) => `No test noticed this mutant: ${survivor}.`),
    toothless && `With only the task's own tests and none of its other changes, ${toothless} passes too.`,
    idle && `${idle} ran no test, so it proves nothing.`,
    edited.length > 0 &&
      `\`${editor?.command}\` left ${listSome(edited.map(({ path }) => path))} changed, which the commit does not hold.`,
    uncommitted.length > 0 && `The checks ran with uncommitted files present: ${listSome(uncommitted, 20)}.`,
  ].filter((note): note is string => Boolean(note));
}
