import * as z from 'zod';
import type { Project } from '../project.ts';
import {
  SPEC_FIELDS,
  specOf,
  type TaskSpec,
  taskSchema,
  taskSpecSchema,
  taskStatusSchema,
  userMark,
  userMarkSchema,
} from './task.ts';

export const SNAPSHOT_FORMAT = 1;

/** The plan after one edit. */
export const snapshotSchema = z.object({
  format: z.literal(SNAPSHOT_FORMAT),
  version: z.number(),
  time: z.string(),
  author: z.string(),
  reason: z.string(),
  goal: z.string(),
  tasks: z.array(
    taskSpecSchema.extend({
      serial: z.number(),
      status: taskStatusSchema,
      mark: userMarkSchema.nullable(),
      /** Given only if it is not `build`. */
      kind: taskSchema.shape.kind.optional(),
    }),
  ),
});
export type Snapshot = z.infer<typeof snapshotSchema>;
export type SnapshotHeader = Pick<Snapshot, 'version' | 'time' | 'author' | 'reason'>;

export function snapshotOf(project: Project, header: Omit<SnapshotHeader, 'version'>): Snapshot {
  const { version, tasks } = project.plan;
  const saved = tasks.map((task) => ({
    ...specOf(task),
    serial: task.serial,
    status: task.status,
    mark: userMark(task),
    ...(task.kind !== 'build' && { kind: task.kind }),
  }));
  return { format: SNAPSHOT_FORMAT, version, ...header, goal: project.goal, tasks: saved };
}

export function changedFields(before: TaskSpec, after: TaskSpec): (keyof TaskSpec)[] {
  return SPEC_FIELDS.filter((field) => JSON.stringify(before[field]) !== JSON.stringify(after[field]));
}
