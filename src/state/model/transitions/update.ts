/**
 * A transition is a pure function from the project, and its own arguments, to an `Update`. Every change of the project
 * is one of the transitions in this folder, applied with `store.update(transition, ...args)`.
 */
import { failed } from '../common/errors.ts';
import { findTask, type Project } from '../project.ts';
import type { JournalEvent } from '../run/journal.ts';

export interface Update {
  /** The next state. Nothing is written if it is the same object as before. */
  project: Project;
  /** Written to the journal once the project is saved. */
  events?: JournalEvent[];
  /** Set for an edit of the plan, which is saved as a new version with a history snapshot. */
  edit?: { author: string; reason: string };
  /** A finished project to keep under `archive/`. */
  archive?: Project;
  /** A run would simply repeat this after a crash, so it may reach the disk a moment later. It cannot have events. */
  deferred?: boolean;
}

export type PlanUpdate = Update & Required<Pick<Update, 'edit'>>;

export type Transition<Args extends unknown[], Result extends Update = Update> = (
  project: Project,
  ...args: Args
) => Result;

const UNDO_DEPTH = 100;

/** Makes `after` the next version of the plan. It can be undone next, unless undo or redo gives its own `stacks`. */
export function nextPlanVersion(
  before: Project,
  after: Project,
  edit: PlanUpdate['edit'],
  stacks?: Pick<Project, 'undo' | 'redo'>,
): PlanUpdate {
  refuseDuringCommit(before, after);
  const version = before.plan.version + 1;
  const undoable = before.plan.tasks.length > 0 || before.undo.length > 0;
  const undo = undoable ? [...before.undo, before.plan.version].slice(-UNDO_DEPTH) : [];
  return {
    project: { ...after, ...(stacks ?? { undo, redo: [] }), plan: { ...after.plan, version } },
    events: [{ type: 'plan.edited', version, ...edit }],
    edit,
  };
}

export function notice(level: 'info' | 'warning', message: string): JournalEvent {
  return { type: 'notice', level, message };
}

/** Once git has started on a task's commit, it is too late to interrupt that task or to add a remark to it. */
function refuseDuringCommit(before: Project, after: Project): void {
  if (!before.landing) return;
  const { task_id } = before.landing;
  const [was, is] = [findTask(before, task_id), findTask(after, task_id)];
  if (was?.serial !== is?.serial || was?.epoch !== is?.epoch || was?.annotations !== is?.annotations)
    throw failed(`Task ${task_id} is being committed just now. Try again in a moment, or pause the run first.`);
}
