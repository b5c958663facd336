import * as z from 'zod';
import { planChangesSchema } from './changes.ts';
import { taskFieldsSchema, taskIdSchema, taskSpecSchema } from './task.ts';

/** The plan version that an edit was drafted on. The edit is refused if what it touches has changed since. */
const drafted = { base_version: z.number().int().nonnegative().optional() };
const ofTask = { task_id: taskIdSchema };

export const editSchemas = [
  z.object({ type: z.literal('task.add'), task: taskFieldsSchema.extend({ title: taskSpecSchema.shape.title }) }),
  z.object({ type: z.literal('task.edit'), ...ofTask, fields: taskFieldsSchema, ...drafted }),
  z.object({ type: z.literal('task.remove'), ...ofTask, ...drafted }),
  z.object({ type: z.literal('task.move'), ...ofTask, direction: z.enum(['up', 'down']) }),
  z.object({ type: z.literal('task.skip'), ...ofTask }),
  z.object({ type: z.literal('task.retry'), ...ofTask, note: z.string().optional() }),
  z.object({ type: z.literal('task.done'), ...ofTask }),
  z.object({ type: z.literal('task.fail'), ...ofTask, reason: z.string().optional() }),
  z.object({ type: z.literal('task.tag'), ...ofTask, tags: taskSpecSchema.shape.tags.min(1) }),
  z.object({ type: z.literal('task.untag'), ...ofTask, tags: taskSpecSchema.shape.tags.min(1) }),
  z.object({ type: z.literal('task.annotate'), ...ofTask, text: z.string().trim().min(1, 'a remark cannot be empty') }),
  z.object({ type: z.literal('plan.change'), changes: planChangesSchema, reason: z.string(), ...drafted }),
  z.object({ type: z.literal('task.race'), ...ofTask, workers: z.array(z.string().min(1)) }),
  /** `merge` appends under new ids, `replace` starts a fresh plan, and with neither the plan must be empty. */
  z.object({
    type: z.literal('plan.import'),
    goal: z.string().optional(),
    tasks: z.array(taskSpecSchema.extend({ mark: z.enum(['done', 'skipped']).optional() })),
    mode: z.enum(['merge', 'replace']).optional(),
  }),
  /** The whole plan, rewritten. A task that keeps its id keeps its progress. */
  z.object({
    type: z.literal('plan.rewrite'),
    goal: z.string().optional(),
    tasks: z.array(taskSpecSchema),
    ...drafted,
  }),
] as const;

export type Edit = z.infer<(typeof editSchemas)[number]>;
