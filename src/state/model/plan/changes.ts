import * as z from 'zod';
import { taskFieldsSchema, taskIdSchema, taskSpecSchema } from './task.ts';

/** Several edits that stand or fall together. New tasks get fresh ids; the ones here only link them up. */
export const planChangesSchema = z.object({
  add: z
    .array(
      taskFieldsSchema.extend({
        id: taskIdSchema,
        title: taskSpecSchema.shape.title,
        /** The task that it goes in front of, and whose priority it takes if it has none. */
        before: taskIdSchema.optional(),
      }),
    )
    .default([]),
  edit: z.array(taskFieldsSchema.extend({ id: taskIdSchema })).default([]),
  skip: z.array(taskIdSchema).default([]),
  remove: z.array(taskIdSchema).default([]),
  /** These tasks swap places among themselves, to stand in this order. */
  order: z.array(taskIdSchema).optional(),
});
export type PlanChanges = z.infer<typeof planChangesSchema>;

/** Changes that the supervisor has drafted and nobody has agreed to yet. */
export const proposalSchema = z.object({ reason: z.string(), changes: planChangesSchema, base_version: z.number() });
export type Proposal = z.infer<typeof proposalSchema>;

export function changesNothing({ add, edit, skip, remove }: PlanChanges): boolean {
  return add.length + edit.length + skip.length + remove.length === 0;
}
