import { invalid } from '../common/errors.ts';
import { MAX_RACERS } from '../common/limits.ts';
import { listSome, oneLine, plural } from '../common/text.ts';
import { getTask, type Project, patchTask, withTasks } from '../project.ts';
import type { PlanChanges } from './changes.ts';
import { isHidden, secretInChecks } from './check.ts';
import type { Edit } from './edit.ts';
import { graphProblem } from './graph.ts';
import { changedFields, type Snapshot } from './history.ts';
import { marked, reopened, retryTask, revised, settleInterrupted } from './revise.ts';
import {
  hasFailed,
  isOpen,
  newSpec,
  newTask,
  specOf,
  type Task,
  type TaskFields,
  type TaskSpec,
  userMark,
} from './task.ts';

export interface Edited {
  project: Project;
  /** What was done, for the history and for the user. */
  reason: string;
}

/** Who makes an edit, and when. */
export interface Editor {
  author: string;
  now: Date;
}

export type NewTask = Extract<Edit, { type: 'task.add' }>['task'];

/** The project after an edit of its plan. Throws if the edit would leave a cycle or an unknown dependency. */
export function applyEdit(project: Project, edit: Edit, by: Editor = { author: 'user', now: new Date() }): Edited {
  return checked(project, edited(project, edit, by));
}

/** Adds a task with some `state` that no plan file can give it. Its id is the result's `counters.task`. */
export function addTask(before: Project, task: NewTask, state: Partial<Task>): Edited {
  const { project, reason } = checked(before, add(before, task));
  return { project: patchTask(project, project.counters.task, () => state), reason };
}

/** The plan as a snapshot has it, except that work which landed stays in the plan and stays done. */
export function restorePlan(project: Project, snapshot: Snapshot, reason: string): Edited {
  const known = new Map([...project.removed, ...project.plan.tasks].map((task) => [task.serial, task]));
  const restored = snapshot.tasks.map((saved) => {
    const task = revised(
      known.get(saved.serial) ?? { ...newTask(saved, saved.serial), kind: saved.kind ?? 'build' },
      saved,
    );
    if (task.landed !== null || userMark(task) === saved.mark) return task;
    return saved.mark ? marked(task, saved.mark) : reopened(task);
  });
  const serials = new Set(restored.map((task) => task.serial));
  const ids = new Set(restored.map((task) => task.id));
  let lastId = Math.max(project.counters.task, highestId(restored));
  const landed = project.plan.tasks
    .filter((task) => task.landed !== null && !serials.has(task.serial))
    .map((task) => ({ ...task, id: ids.has(task.id) ? ++lastId : task.id }));
  for (const task of landed) ids.add(task.id);
  const kept = landed.map((task) => ({ ...task, depends_on: task.depends_on.filter((id) => ids.has(id)) }));
  const reopenedSince = restored.filter((task, at) => snapshot.tasks[at]?.status === 'done' && task.status !== 'done');
  const caveat =
    reopenedSince.length > 0
      ? ` (not done again, since only its gates can make a task so: ${listSome(reopenedSince.map(({ id }) => id))})`
      : '';
  return checked(project, {
    project: withTasks({ ...project, goal: snapshot.goal || project.goal }, [...restored, ...kept]),
    reason: reason + caveat,
  });
}

function checked(before: Project, { project, reason }: Edited): Edited {
  const { tasks } = project.plan;
  const problem = graphProblem(tasks)?.message ?? secretInChecks(tasks.flatMap((task) => task.checks));
  if (problem) throw invalid(problem);

  const serials = new Set(tasks.map((task) => task.serial));
  const left = [...project.removed, ...before.plan.tasks].filter((task) => !serials.has(task.serial));
  const reopens =
    project.status === 'complete'
      ? tasks.some(isOpen)
      : project.status === 'failed' && before.plan.tasks.some(hasFailed) && !tasks.some(hasFailed);
  const next: Project = {
    ...project,
    ...(reopens && { status: 'paused', phase: 'execute', last_end: null }),
    removed: left.filter((task) => task.steps.length > 0).map((task) => (isOpen(task) ? reopened(task) : task)),
    counters: { ...project.counters, task: Math.max(project.counters.task, highestId(tasks)) },
  };
  return { project: settleInterrupted(before, next), reason };
}

function edited(project: Project, edit: Edit, { author, now }: Editor): Edited {
  switch (edit.type) {
    case 'task.add':
      return add(project, edit.task);
    case 'task.edit':
      return setFields(project, edit.task_id, edit.fields);
    case 'task.tag':
      return setFields(project, edit.task_id, {
        tags: [...new Set([...getTask(project, edit.task_id).tags, ...edit.tags])],
      });
    case 'task.untag':
      return setFields(project, edit.task_id, {
        tags: getTask(project, edit.task_id).tags.filter((tag) => !edit.tags.includes(tag)),
      });
    case 'task.annotate': {
      const { id, annotations } = getTask(project, edit.task_id);
      const annotation = { time: now.toISOString(), author, text: edit.text };
      return {
        project: patchTask(project, id, () => ({ annotations: [...annotations, annotation] })),
        reason: `Annotated task ${id}`,
      };
    }
    case 'task.fail': {
      const { id } = unfinished(project, edit.task_id);
      const result = edit.reason?.trim();
      const next = patchTask(project, id, (task) => ({ ...marked(task, 'failed'), ...(result && { result }) }));
      return { project: next, reason: `Marked task ${id} failed` };
    }
    case 'plan.change':
      return { project: change(project, edit.changes), reason: edit.reason };
    case 'task.remove':
      return remove(project, getTask(project, edit.task_id));
    case 'task.move':
      return move(project, getTask(project, edit.task_id), edit.direction);
    case 'task.skip':
      return mark(project, edit.task_id, 'skipped', `Skipped task ${edit.task_id}`);
    case 'task.done':
      return mark(project, edit.task_id, 'done', `Marked task ${edit.task_id} done`);
    case 'task.retry': {
      const text = edit.note?.trim();
      const next = retryTask(project, edit.task_id, text ? { text, time: now.toISOString() } : undefined);
      return { project: next, reason: `Set task ${edit.task_id} back to pending` };
    }
    case 'task.race':
      return race(project, unfinished(project, edit.task_id), edit.workers);
    case 'plan.import':
      return importPlan(project, edit);
    case 'plan.rewrite':
      return {
        project: rewrite({ ...project, goal: edit.goal ?? project.goal }, edit.tasks),
        reason: 'Rewrote the plan',
      };
  }
}

function setFields(project: Project, id: number, fields: TaskFields): Edited {
  const task = getTask(project, id);
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  const spec = specOf({ ...task, ...Object.fromEntries(given) });
  const changed = changedFields(task, spec).join(', ') || 'nothing changed';
  return { project: patchTask(project, id, () => revised(task, spec)), reason: `Edited task ${id}: ${changed}` };
}

function change(before: Project, changes: PlanChanges): Project {
  const ids = new Map(changes.add.map(({ id }, index) => [id, before.counters.task + index + 1]));
  if (ids.size < changes.add.length) throw invalid('Two new tasks have the same id. Give each its own.');
  const linked = <T extends TaskFields>(fields: T): T => ({
    ...fields,
    depends_on: fields.depends_on?.map((id) => ids.get(id) ?? id),
  });
  const specs: TaskSpec[] = [...before.plan.tasks];
  for (const [index, { id, before: next, ...fields }] of changes.add.entries()) {
    const at = specs.findIndex((each) => each.id === next);
    const priority = fields.priority ?? specs[at]?.priority ?? lastPriority(before) + index + 1;
    specs.splice(at < 0 ? specs.length : at, 0, newSpec(ids.get(id) ?? id, { ...linked(fields), priority }));
  }
  let project = rewrite(before, specs);
  for (const { id, checks, ...fields } of changes.edit) {
    // The supervisor is not shown these, so it cannot have meant to drop them.
    const hidden = getTask(project, id).checks.filter(isHidden);
    project = setFields(project, id, linked({ ...fields, ...(checks && { checks: [...checks, ...hidden] }) })).project;
  }
  for (const id of changes.skip) project = mark(project, id, 'skipped', '').project;
  for (const id of changes.remove) project = remove(project, getTask(project, id)).project;
  const order = new Set(changes.order);
  const queue = [...order].map((id) => getTask(project, id));
  return withTasks(
    project,
    project.plan.tasks.map((task) => (order.has(task.id) && queue.shift()) || task),
  );
}

function highestId(tasks: readonly TaskSpec[]): number {
  return tasks.reduce((highest, task) => Math.max(highest, task.id), 0);
}

function lastPriority(project: Project): number {
  return project.plan.tasks.reduce((last, task) => Math.max(last, task.priority), 0);
}

function unfinished(project: Project, id: number): Task {
  const task = getTask(project, id);
  if (task.status === 'done') throw invalid(`Task ${id} is already done. To reopen it: cloop task reset ${id}`);
  return task;
}

/** Replaces the plan with these specs, keeping the state of each task whose id is among them. */
function rewrite(project: Project, specs: readonly (TaskSpec & { mark?: 'done' | 'skipped' })[]): Project {
  const current = new Map(project.plan.tasks.map((task) => [task.id, task]));
  let { serial } = project.counters;
  const tasks = specs.map((spec) => {
    const task = current.get(spec.id);
    if (task) return revised(task, spec);
    const fresh = newTask(spec, ++serial);
    return spec.mark ? marked(fresh, spec.mark) : fresh;
  });
  return withTasks({ ...project, counters: { ...project.counters, serial } }, tasks);
}

function add(project: Project, fields: NewTask): Edited {
  const spec = newSpec(project.counters.task + 1, {
    ...fields,
    priority: fields.priority ?? lastPriority(project) + 1,
  });
  const reason = `Added task ${spec.id}: ${oneLine(spec.title, 60)}`;
  return { project: rewrite(project, [...project.plan.tasks, spec]), reason };
}

/** Its dependants take over its dependencies, so the order of what remains is kept. */
function remove(project: Project, task: Task): Edited {
  const heirs = project.plan.tasks.filter((each) => each.depends_on.includes(task.id));
  const inherit = (heir: Task): Task => ({
    ...heir,
    depends_on: [...new Set(heir.depends_on.flatMap((id) => (id === task.id ? task.depends_on : id)))],
  });
  const tasks = project.plan.tasks
    .filter((each) => each !== task)
    .map((each) => (heirs.includes(each) ? inherit(each) : each));
  const freed = heirs.length > 0 ? ` (no longer a dependency of ${listSome(heirs.map((heir) => heir.id))})` : '';
  return { project: withTasks(project, tasks), reason: `Removed task ${task.id}: ${oneLine(task.title, 60)}${freed}` };
}

function move(project: Project, task: Task, direction: 'up' | 'down'): Edited {
  const tasks = [...project.plan.tasks];
  const index = tasks.indexOf(task) - (direction === 'up' ? 1 : 0);
  const [upper, lower] = [tasks[index], tasks[index + 1]];
  if (!upper || !lower) throw invalid(`Task ${task.id} is already ${direction === 'up' ? 'first' : 'last'}.`);
  tasks[index] = { ...lower, priority: Math.min(upper.priority, lower.priority) };
  tasks[index + 1] = { ...upper, priority: Math.max(upper.priority, lower.priority) };
  return { project: withTasks(project, tasks), reason: `Moved task ${task.id} ${direction}` };
}

function mark(project: Project, id: number, as: 'skipped' | 'done', reason: string): Edited {
  const task = unfinished(project, id);
  return { project: patchTask(project, id, () => marked(task, as)), reason };
}

function race(project: Project, task: Task, workers: string[]): Edited {
  if (workers.length < 2 || workers.length > MAX_RACERS) {
    throw invalid('A race takes two to eight workers, such as: --workers claudecode,claudecode');
  }
  const next = patchTask(retryTask(project, task.id), task.id, () => ({ race: workers }));
  return { project: next, reason: `Set up a race on task ${task.id}: ${workers.join(' against ')}` };
}

function importPlan(project: Project, { goal, tasks, mode }: Extract<Edit, { type: 'plan.import' }>): Edited {
  const existing = project.plan.tasks;
  const count = plural(tasks.length, 'task');
  if (tasks.length === 0) throw invalid('The plan has no tasks. Give it at least one, with a title.');
  if (existing.length > 0 && mode === undefined) {
    throw invalid(
      `The project already has ${plural(existing.length, 'task')}. Add --merge to keep them or --replace to drop them.`,
    );
  }
  if (existing.length === 0 || mode === 'replace') {
    const counters = { ...project.counters, task: 0 };
    const emptied = withTasks({ ...project, goal: goal ?? project.goal, counters, repair_rounds: 0 }, []);
    return {
      project: rewrite(emptied, tasks),
      reason: `${existing.length > 0 ? 'Replaced the plan' : 'Made a plan'} with ${count}`,
    };
  }
  const ids = new Map(tasks.map((task, index) => [task.id, project.counters.task + index + 1]));
  const renumber = (id: number): number => ids.get(id) ?? id;
  const after = lastPriority(project);
  const added = tasks.map((task) => ({
    ...task,
    id: renumber(task.id),
    priority: after + task.priority,
    depends_on: task.depends_on.map(renumber),
  }));
  return {
    project: rewrite(project, [...existing, ...added]),
    reason: `Merged in ${count}, as ${listSome([...ids.values()])}`,
  };
}
