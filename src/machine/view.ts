/** The parts of a view that are never stored: they last as long as the run or the host. */
import * as z from 'zod';

const laneViewSchema = z.object({
  task_id: z.number(),
  lane: z.number(),
  pane: z.string(),
  stage: z.enum(['prepare', 'work', 'verify', 'land', 'stopping']),
  worker: z.string(),
  attempt: z.number(),
  started_at: z.string(),
  /** One line on what the worker or check is doing. */
  activity: z.string(),
  /** The worker is waiting at a dialog of its own, or is held. */
  needs_you: z.boolean(),
  /** Its turn is over, and its work will be checked once the user lets go of the keyboard. */
  held: z.boolean().default(false),
  /** `task.take_over` would work now. */
  can_take_over: z.boolean(),
});
export type LaneView = z.infer<typeof laneViewSchema>;

export const runViewSchema = z.object({
  started_at: z.string(),
  /** `draining`: it pauses once the running tasks finish. `stopping`: it waits for its processes to end. */
  state: z.enum(['running', 'draining', 'stopping']),
  lanes: z.array(laneViewSchema),
});
export type RunView = z.infer<typeof runViewSchema>;

export const paneInfoSchema = z.object({
  id: z.string(),
  /** `checks` shows what belongs to no one task, such as the final verification. */
  kind: z.enum(['task', 'shell', 'checks']),
  task_id: z.number().nullable(),
  /** Something still runs, or will run, in it. */
  live: z.boolean(),
});
export type PaneInfo = z.infer<typeof paneInfoSchema>;
