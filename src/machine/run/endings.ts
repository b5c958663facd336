import { CloopError, messageOf } from '../../state/model/common/errors.ts';
import { listSome, plural } from '../../state/model/common/text.ts';
import { blockers } from '../../state/model/plan/graph.ts';
import { hasFailed, isSettled } from '../../state/model/plan/task.ts';
import type { Project, RunEnd } from '../../state/model/project.ts';
import { waitingForAnswers } from '../../state/model/views/status.ts';
import type { Refusal } from '../ports.ts';

const CONTINUE = 'Continue with: cloop run';

export function endForPlan({ loop }: Project): RunEnd {
  return {
    kind: 'planned',
    message: loop ? 'In supervisor mode there is no plan to review.' : 'The plan is ready for review.',
  };
}

/** Chooses between two reasons to end: one that needs a person wins over a pause, and a pause over a failure. */
export function prevailing(first: RunEnd | null, second: RunEnd | null): RunEnd | null {
  const order: RunEnd['kind'][] = ['needs_user', 'paused'];
  return order.map((kind) => [first, second].find((end) => end?.kind === kind)).find(Boolean) ?? first ?? second;
}

export function paused(why: string): RunEnd {
  return { kind: 'paused', message: `${why}. ${CONTINUE}` };
}

export function atLimit(which: string, advice = CONTINUE): RunEnd {
  return { kind: 'paused', message: `Reached ${which}. ${advice}`, limit: true };
}

/** Why a run ended, without the advice to run it again. */
export function causeOf({ message }: RunEnd): string {
  return message.replace(` ${CONTINUE}`, '');
}

export function endForRefusal({ kind, message }: Refusal, side: 'supervisor' | 'worker'): RunEnd {
  return { kind: kind === 'auth' ? 'needs_user' : 'failed', message: `The ${side} could not go on. ${message}` };
}

export function endForError(error: unknown): RunEnd {
  const bug = error instanceof Error && !(error instanceof CloopError);
  return {
    kind: 'failed',
    message: bug ? `cloop hit a bug, and stopped with your work saved. ${error.stack}` : messageOf(error),
  };
}

export function endForFailureStreak(count: number): RunEnd {
  return { kind: 'failed', message: `Stopped after ${plural(count, 'failed task')} in a row.` };
}

export function endForQuestions(project: Project): RunEnd {
  return { kind: 'needs_user', message: waitingForAnswers(project) };
}

/** How a run ends when there is nothing left to start. `regressions` are the checks that fail on the final tree. */
export function conclusion({ plan: { tasks }, answer }: Project, regressions: readonly string[]): RunEnd {
  if (answer && tasks.length === 0) return { kind: 'complete', message: answer };
  const failures = tasks.filter(hasFailed).length;
  const blocked = blockers(tasks).size;
  const problems = [
    failures > 0 && `${plural(failures, 'task')} failed`,
    blocked > 0 && `${blocked} blocked`,
    regressions.length > 0 && `failing on the final tree: ${listSome(regressions, 3)}`,
  ].filter(Boolean);
  if (problems.length > 0) return { kind: 'failed', message: `Not complete: ${problems.join(', ')}.` };
  if (!tasks.every(isSettled)) return paused('The plan changed as the run ended');
  const done = tasks.filter((task) => task.status === 'done').length;
  const skipped = tasks.length - done;
  return {
    kind: 'complete',
    message: `Complete: ${plural(done, 'task')} done${skipped > 0 ? `, ${skipped} skipped` : ''}.`,
  };
}
