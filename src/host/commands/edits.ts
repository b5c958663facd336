import { isAbandoned, tidy } from '../../machine/landing/shelf.ts';
import type { Done } from '../../machine/protocol.ts';
import { failed, invalid } from '../../state/model/common/errors.ts';
import { listSome } from '../../state/model/common/text.ts';
import { agentNamed } from '../../state/model/config/profiles.ts';
import type { Editor } from '../../state/model/plan/apply-edit.ts';
import { diffPlans } from '../../state/model/plan/diff.ts';
import type { Edit } from '../../state/model/plan/edit.ts';
import { overtaken, touchedByChanges } from '../../state/model/plan/overtaken.ts';
import { findTask, type Project } from '../../state/model/project.ts';
import { editPlan } from '../../state/model/transitions/plan.ts';
import type { PlanUpdate, Transition } from '../../state/model/transitions/update.ts';
import { configOrDefaults } from '../../state/store/config.ts';
import type { Host } from '../host.ts';
import type { Handlers } from './handlers.ts';

export const editHandlers = {
  async 'task.add'(host, command) {
    const task_id = host.store.project().counters.task + 1;
    return { ...(await edit(host, command)), task_id };
  },
  'task.edit': edit,
  'task.remove': edit,
  'task.move': edit,
  'task.skip': edit,
  'task.retry': edit,
  'task.done': edit,
  'task.fail': edit,
  'task.tag': edit,
  'task.untag': edit,
  'task.annotate': edit,
  'task.race': edit,
  'plan.change': edit,
  'plan.import': edit,
  'plan.rewrite': edit,
} satisfies Handlers;

function edit(host: Host, command: Edit): Promise<Done> {
  refuseIfOvertaken(host, command);
  refuseUnknownWorkers(host, command);
  refuseUnknownCriteria(host.store.project(), command);
  if (command.type === 'task.race' && host.run?.policy.in_place) {
    throw invalid('A race needs workspaces, and this run works in place. Pause it first.');
  }
  return saveEdit(host, editPlan, command);
}

/**
 * Applies a plan edit in the sender's name. A run reacts to it by itself; without one, abandoned work is shelved here.
 */
export async function saveEdit<Args extends unknown[]>(
  host: Host,
  transition: Transition<[Editor, ...Args], PlanUpdate>,
  ...args: Args
): Promise<Done> {
  const { project, edit } = host.store.update(transition, host.editor, ...args);
  if (!host.run && project.progress.some((saved) => isAbandoned(project, saved))) {
    await host.exclusively(async () => (host.run ? undefined : tidy((await (await host.providers()).wiring()).ports)));
  }
  return { message: edit.reason };
}

function refuseIfOvertaken({ store }: Host, command: Edit): void {
  const { version } = store.project().plan;
  if (!('base_version' in command) || command.base_version === undefined) return;
  // Check the tasks themselves: one may have landed since the proposal, and landing does not change the plan's version.
  const removed = command.type === 'plan.change' ? command.changes.remove : [];
  const landed = removed.find((id) => findTask(store.project(), id)?.landed);
  if (landed)
    throw failed(`Task ${landed} has landed since this was drafted, so nothing was saved. Add a task instead.`);
  if (command.base_version === version) return;
  const base = store.snapshot(command.base_version);
  const since = `since you began editing (plan v${command.base_version}, now v${version}). Nothing was saved. Look at it again, then redo your edit.`;

  if (command.type === 'plan.rewrite') {
    const { goal, added, removed, changed, reordered } = diffPlans(base, store.snapshot(version));
    const respecified = changed.some(({ fields }) => fields.some(({ field }) => field !== 'status'));
    if (goal || added.length > 0 || removed.length > 0 || respecified || reordered)
      throw failed(`The plan has changed ${since}`);
    return;
  }
  const touched =
    command.type === 'plan.change'
      ? touchedByChanges(command.changes)
      : [{ id: command.task_id, fields: 'fields' in command ? command.fields : undefined }];
  const conflict = overtaken(base.tasks, store.project(), touched);
  if (conflict) throw failed(`${conflict} ${since}`);
}

function refuseUnknownWorkers({ layout }: Host, command: Edit): void {
  for (const name of new Set(workersNamedBy(command)))
    if (name) agentNamed(configOrDefaults(layout), name, 'There is no worker');
}

function refuseUnknownCriteria({ spec }: Project, command: Edit): void {
  const covers = ('fields' in command && command.fields.covers) || ('task' in command && command.task.covers) || [];
  const known = spec?.criteria.map(({ id }) => id) ?? [];
  const unknown = covers.find((id) => !known.includes(id.toUpperCase()));
  if (spec && unknown) throw invalid(`The spec has no criterion ${unknown}. It has: ${listSome(known, 20)}`);
}

function workersNamedBy(command: Edit): (string | null | undefined)[] {
  if ('workers' in command) return command.workers;
  if ('tasks' in command) return command.tasks.map((task) => task.worker);
  if ('fields' in command) return [command.fields.worker];
  if ('changes' in command) return [...command.changes.add, ...command.changes.edit].map((task) => task.worker);
  return 'task' in command ? [command.task.worker] : [];
}
