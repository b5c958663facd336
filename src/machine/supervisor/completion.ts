/** The ruling on a supervisor's claim that the goal is met. */

import { listSome } from '../../state/model/common/text.ts';
import { checkName } from '../../state/model/plan/check.ts';
import { marked } from '../../state/model/plan/revise.ts';
import { hasFailed, type Task } from '../../state/model/plan/task.ts';
import { type Project, withTasks } from '../../state/model/project.ts';
import { warn } from '../effects.ts';
import { outputsOf, type Regression, type Rerun } from '../gates/reverify.ts';
import type { Store } from '../ports.ts';
import { concludeIteration, loopOf, patchLoop } from './iterations.ts';

export interface Found extends Pick<Rerun, 'regressions' | 'inherited'> {
  /** The checks of the supervisor's failed tasks that still fail. */
  unmet: Regression[];
}

/** The tasks that the supervisor delegated, and that failed. */
export function failedDelegations({ loop, plan }: Project): Task[] {
  return plan.tasks.filter((task) => hasFailed(task) && loop?.log.some(({ task_id }) => task_id === task.id));
}

/** The supervisor's `complete` is a claim like any other. A check that was never green refutes it only once. */
export function sendsSupervisorBack(store: Store, { regressions, inherited, unmet }: Found, grown: boolean): boolean {
  const { excused } = loopOf(store.project());
  const unheard = [...inherited, ...unmet].filter(({ verdict }) => !excused.includes(verdict.command));
  const red = [...regressions, ...unheard];
  if (red.length > 0) {
    patchLoop(store, { excused: [...excused, ...unheard.map(({ verdict }) => verdict.command)] });
    concludeIteration(store, false, ['Not complete: these checks fail.', ...outputsOf(red)].join('\n\n'));
    warn(
      store,
      `The supervisor's "complete" is refused. Failing: ${listSome(red.map(({ verdict }) => verdict.command))}`,
    );
  } else if (grown) {
    concludeIteration(store, false, 'The developer has added work.');
  } else {
    dropSuperseded(store, unmet);
    concludeIteration(store, true, 'No check fails on the final tree that did not before.');
  }
  return red.length > 0 || grown;
}

/** A failed task is no failure of the run if later work made its checks pass. One with no checks needs only the later work. */
function dropSuperseded(store: Store, unmet: readonly Regression[]): void {
  const project = store.project();
  const { tasks } = project.plan;
  const lastBuilt = tasks.findLastIndex(({ kind, status }) => kind === 'build' && status === 'done');
  const failing = new Set(unmet.map(({ verdict }) => verdict.command));
  const madeUpFor = (task: Task): boolean =>
    tasks.indexOf(task) < lastBuilt && !task.checks.some((check) => failing.has(checkName(check)));
  const superseded = failedDelegations(project).filter((task) => task.kind !== 'build' || madeUpFor(task));
  if (superseded.length === 0) return;
  const note = 'It failed, and the supervisor took another way';
  const next = tasks.map((task) => (superseded.includes(task) ? { ...marked(task, 'skipped'), note } : task));
  store.saveEdit(
    withTasks(project, next),
    'cloop',
    `Set aside the failed tasks: ${listSome(superseded.map(({ id }) => id))}`,
  );
}
