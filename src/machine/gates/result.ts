import type { RunEnd } from '../../state/model/project.ts';
import type { Evidence } from '../../state/model/proof/evidence.ts';
import type { QuestionDraft } from '../../state/model/run/question.ts';
import type { Setback } from '../../state/model/run/saved-work.ts';

/** What a stage of a task finds. Only `pass` lets the task go on; the chart decides what follows from the rest. */
export type GateResult = { evidence?: Evidence } & (
  | { kind: 'pass' }
  /** The work failed a gate, and goes back to its worker. */
  | { kind: 'setback'; setback: Setback }
  /** The work passed, but conflicts with or breaks what has landed since. */
  | { kind: 'mergeConflict'; setback: Setback }
  /** The change or its base has changed since it was checked. It needs the checks again, but no worker. */
  | { kind: 'recheck' }
  /** It passed the gates on top of a change that has since dropped out or changed, so the gates must run again. */
  | { kind: 'staleGates' }
  /** The user has made a remark that the worker has not seen. It does not count as a failure. */
  | { kind: 'remark' }
  /** Its container or cluster job is gone. It goes on in a new one, from the saved work. */
  | { kind: 'lost' }
  /** The remaining gates do not apply to this change, so it goes straight to landing. */
  | { kind: 'exempt' }
  | { kind: 'timeout'; setback: Setback }
  /** The worker did something forbidden. The task fails without a retry. */
  | { kind: 'breach'; setback: Setback }
  /** The task is put off: its provider is limited or down, or a hook has skipped it. */
  | { kind: 'defer' }
  | { kind: 'ask'; question: QuestionDraft }
  /** Something outside the task is in the way, so the whole run has to end. */
  | { kind: 'halt'; end: RunEnd }
);

export const PASS: GateResult = { kind: 'pass' };
export const REMARK: GateResult = { kind: 'remark' };
export const RECHECK: GateResult = { kind: 'recheck' };
