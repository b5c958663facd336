import type { RunEnd } from '../../state/model/project.ts';
import type { Evidence } from '../../state/model/proof/evidence.ts';
import type { QuestionDraft } from '../../state/model/run/question.ts';
import type { Setback } from '../../state/model/run/saved-work.ts';

/** What a stage of a task finds. Only `pass` lets the task go on; the chart decides what follows from the rest. */
export type GateResult = { evidence?: Evidence } & (
  | { kind: 'pass' }
  /** The work is not good enough. */
  | { kind: 'setback'; setback: Setback }
  /** The work was good, but does not go with what has landed since. */
  | { kind: 'mergeConflict'; setback: Setback }
  /** The change, or what it is to land on, is no longer what was checked. It needs checks, and no worker. */
  | { kind: 'recheck' }
  /** It passed the gates on top of a change that will not land as it was, so their findings are of another commit. */
  | { kind: 'staleGates' }
  /** The user has said something that the worker has yet to hear. That is no failure of the work. */
  | { kind: 'remark' }
  /** The box that its programs ran in is gone. It goes on in another, from what was saved. */
  | { kind: 'lost' }
  /** No further gate has anything to say about this change, so it goes to land. */
  | { kind: 'exempt' }
  | { kind: 'timeout'; setback: Setback }
  /** The worker did what it was told not to, which no retry makes good. */
  | { kind: 'breach'; setback: Setback }
  /** Not now: its provider is limited or down, or a hook has skipped it. */
  | { kind: 'defer' }
  | { kind: 'ask'; question: QuestionDraft }
  /** Something outside the task is in the way, so the whole run has to end. */
  | { kind: 'halt'; end: RunEnd }
);

export const PASS: GateResult = { kind: 'pass' };
export const REMARK: GateResult = { kind: 'remark' };
export const RECHECK: GateResult = { kind: 'recheck' };
