/** What travels between a client and the host. */

import * as z from 'zod';
import type { View } from '../../machine/protocol.ts';
import { paneInfoSchema, runViewSchema } from '../../machine/protocol.ts';
import { ERROR_KINDS } from '../../state/model/common/errors.ts';
import { type Task, taskSchema } from '../../state/model/plan/task.ts';
import { projectSchema, runEndSchema } from '../../state/model/project.ts';
import { journalEntrySchema } from '../../state/model/run/journal.ts';
import { type PaneFrame, viewportSchema } from '../../state/model/views/pane.ts';

export const clientMessageSchema = z.discriminatedUnion('type', [
  /** `inside` is the key of the project whose worker started this client, if one did. `user` is who it acts for, if not the owner. */
  z.object({
    type: z.literal('hello'),
    version: z.number(),
    pid: z.number(),
    inside: z.string().nullable(),
    user: z.string().optional(),
  }),
  /** The command is validated apart, so that a wrong one is refused without ending the connection. */
  z.object({ type: z.literal('request'), id: z.number(), command: z.unknown() }),
  z.object({ type: z.literal('watch'), pane: z.string(), viewport: viewportSchema }),
  z.object({ type: z.literal('unwatch'), pane: z.string() }),
]);
export type ClientMessage = z.infer<typeof clientMessageSchema>;

export const paneInputSchema = z.object({ pane: z.string(), input: z.string() });

/** What differs from the last view sent. The first patch of a connection has everything. */
const patchSchema = z.object({
  project: projectSchema.omit({ plan: true }).partial(),
  version: z.number(),
  tasks: z.array(taskSchema),
  /** The serials of all tasks, if their number or order changed. */
  order: z.array(z.number()).optional(),
  run: runViewSchema.nullable(),
  panes: z.array(paneInfoSchema),
  max_parallel: z.number(),
  in_place: z.boolean().default(false),
  profiles: z.array(z.string()).optional(),
  host_pid: z.number(),
});
export type Patch = z.infer<typeof patchSchema>;

const errorSchema = z.object({ kind: z.enum(ERROR_KINDS), message: z.string() });

export const hostMessageSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('patch'), patch: patchSchema }),
  z.object({ type: z.literal('result'), id: z.number(), value: z.unknown() }),
  z.object({ type: z.literal('refusal'), id: z.number(), error: errorSchema }),
  z.object({ type: z.literal('journal'), entry: journalEntrySchema }),
  z.object({ type: z.literal('run.ended'), end: runEndSchema }),
  /** The host is leaving, or with `error` turning this client away. No unanswered request was carried out. */
  z.object({ type: z.literal('goodbye'), error: errorSchema.optional() }),
]);
export type HostMessage = z.infer<typeof hostMessageSchema>;

const style = z.string().regex(/^[\d;:]*$/);
export const paneFrameSchema: z.ZodType<PaneFrame> = z.object({
  pane: z.string(),
  cols: z.number(),
  lines: z.array(z.array(z.tuple([style, z.string(), z.literal([1, 2]).optional()]))),
  top: z.number(),
  oldest: z.number(),
  tail: z.number(),
  cursor: z.object({ x: z.number(), y: z.number() }).nullable(),
  modes: z.object({
    alternate_screen: z.boolean(),
    application_cursor: z.boolean(),
    bracketed_paste: z.boolean(),
    mouse: z.enum(['none', 'x10', 'vt200', 'drag', 'any']),
    sgr_mouse: z.boolean(),
  }),
});

/** The model is immutable, so whatever kept its identity has not changed. */
export function patchBetween(before: View | null, { project: { plan, ...rest }, ...live }: View): Patch {
  const old = new Map<string, unknown>(Object.entries(before?.project ?? {}));
  const oldTasks = before?.project.plan.tasks ?? [];
  const sameOrder =
    before &&
    oldTasks.length === plan.tasks.length &&
    plan.tasks.every((task, index) => oldTasks[index]?.serial === task.serial);
  const known = new Set(sameOrder ? [] : oldTasks);
  return {
    ...live,
    project: Object.fromEntries(Object.entries(rest).filter(([key, value]) => old.get(key) !== value)),
    version: plan.version,
    tasks: plan.tasks.filter((task, index) => task !== oldTasks[index] && !known.has(task)),
    order: sameOrder ? undefined : plan.tasks.map((task) => task.serial),
  };
}

export function applyPatch(view: View | null, { project, version, tasks, order, run, panes, ...rest }: Patch): View {
  const oldPlan = view?.project.plan ?? { version, tasks: [] };
  const samePlan = !order && tasks.length === 0 && version === oldPlan.version;
  const plan = samePlan ? oldPlan : { version, tasks: patchedTasks(oldPlan.tasks, tasks, order) };
  const base = view?.project ?? projectSchema.parse({ ...project, plan: { version, tasks: [] } });
  const unchanged = samePlan && Object.keys(project).length === 0;
  const keep = <T>(old: T | undefined, next: T): T =>
    old !== undefined && JSON.stringify(old) === JSON.stringify(next) ? old : next;
  return {
    ...rest,
    project: unchanged ? base : { ...base, ...project, plan },
    run: keep(view?.run, run),
    panes: keep(view?.panes, panes),
  };
}

function patchedTasks(old: readonly Task[], changed: readonly Task[], order: Patch['order']): Task[] {
  const bySerial = new Map([...(order ? old : []), ...changed].map((task) => [task.serial, task]));
  return order
    ? order.flatMap((serial) => bySerial.get(serial) ?? [])
    : old.map((task) => bySerial.get(task.serial) ?? task);
}
