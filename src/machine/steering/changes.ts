/** Changes to a plan, as a model writes them. */

import * as z from 'zod';
import { CloopError } from '../../state/model/common/errors.ts';
import { oneLine } from '../../state/model/common/text.ts';
import { describeIssues } from '../../state/model/common/values.ts';
import { applyEdit } from '../../state/model/plan/apply-edit.ts';
import { changesNothing, type PlanChanges, planChangesSchema } from '../../state/model/plan/changes.ts';
import { overtaken, touchedByChanges } from '../../state/model/plan/overtaken.ts';
import { findTask, type Project } from '../../state/model/project.ts';
import { editPlan } from '../../state/model/transitions/plan.ts';
import { inform } from '../effects.ts';
import type { Store } from '../ports.ts';
import template from '../prompts/revise.md?raw';
import { promptAboutPlan } from '../prompts/supervisor.ts';
import type { Revised } from '../protocol.ts';
import type { Runtime } from '../run/policy.ts';
import { type Consultation, readerOf } from '../supervisor/consult.ts';
import { lookAround } from '../supervisor/overview.ts';
import { taskShape } from '../supervisor/plan.ts';

const explained = { id: z.number(), why: z.string().optional() };
const fields = taskShape.extend({ ...explained, priority: z.number().optional() });

export const changesShape = z.object({
  add: z.array(fields.extend({ before: z.number().optional() })).optional(),
  edit: z.array(fields.partial({ title: true })).optional(),
  remove: z.array(z.object(explained)).optional(),
});
type Written = z.infer<typeof changesShape>;

const revisionShape = changesShape.extend({ summary: z.string() });
export type Revision = z.infer<typeof revisionShape>;

/** Throws if the changes are invalid. */
export function changesOf({ add = [], edit = [], remove = [] }: Written): PlanChanges {
  const bare = <T extends { why?: string }>({ why: _, ...rest }: T): Omit<T, 'why'> => rest;
  return planChangesSchema.parse({ add: add.map(bare), edit: edit.map(bare), remove: remove.map(({ id }) => id) });
}

/** Why these changes cannot be made to the plan, in words for the model that wrote them. */
export function objectionTo(project: Project, draft: () => PlanChanges): string | null {
  try {
    const changes = draft();
    const touched = [...changes.edit.map(({ id }) => id), ...changes.remove];
    const done = touched.find((id) => findTask(project, id)?.status === 'done');
    if (done !== undefined) return `Task ${done} is done and cannot be changed. Add a task instead.`;
    const landing = touched.find((id) => id === project.landing?.task_id);
    if (landing !== undefined) return `Task ${landing} is being committed and cannot be changed. Add a task instead.`;
    applyEdit(project, { type: 'plan.change', changes, reason: '' });
    return null;
  } catch (error) {
    if (error instanceof z.ZodError) return `${describeIssues(error)}.`;
    if (error instanceof CloopError) return error.message;
    throw error;
  }
}

/** Reads a model's changes to the present plan. If the user edits the same fields meanwhile, the user's edits win. */
export function changesReader<T extends Written>(
  { ports: { store } }: Runtime,
  shape: z.ZodType<T>,
): Consultation<T>['read'] {
  const base = store.project().plan.tasks;
  return readerOf(shape, (written) => {
    const project = store.project();
    const problem = objectionTo(project, () => changesOf(written));
    const conflict = problem ? null : overtaken(base, project, touchedByChanges(changesOf(written)));
    return problem ?? (conflict && `${conflict} while you were thinking. Leave that as it is.`);
  });
}

/** Asks for changes that do what `request` says. */
export async function revision(runtime: Runtime, purpose: string, request: string): Promise<Consultation<Revision>> {
  const prompt = promptAboutPlan(runtime, await lookAround(runtime.ports), template, { request });
  const read = changesReader(runtime, revisionShape);
  return { purpose, ...prompt, shape: revisionShape, read, hurried: true };
}

/** Saves them as one version of the plan, and journals why each was made. */
export function applyWritten(store: Store, written: Written, author: string, reason: string): Revised['versions'] {
  const before = store.project();
  const versions = applyChanges(store, changesOf(written), author, reason);
  const { add = [], edit = [], remove = [] } = written;
  const reasons = [
    ...add.map(({ why }, index) => ({ what: `Added #${before.counters.task + index + 1}`, why })),
    ...edit.map(({ id, why }) => ({ what: `Edited #${id}`, why })),
    ...remove.map(({ id, why }) => ({ what: `Removed #${id}`, why })),
  ];
  for (const { what, why } of reasons) if (why) inform(store, `${what}: ${why}`);
  return versions;
}

export function applyChanges(store: Store, changes: PlanChanges, author: string, reason: string): Revised['versions'] {
  if (changesNothing(changes)) return null;
  const edit = { type: 'plan.change', changes, reason: oneLine(reason, 500) } as const;
  const { version } = store.update(editPlan, { author, now: new Date() }, edit).project.plan;
  return [version - 1, version];
}
