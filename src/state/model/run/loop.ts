/** Supervisor mode: there is no plan up front, and the supervisor chooses one action at a time. */
import * as z from 'zod';

export const actionSchema = z.enum([
  'delegate',
  'evaluate',
  'ask_user',
  'delegate_tools',
  'call_tool',
  'checkpoint_only',
  'complete',
]);
export type Action = z.infer<typeof actionSchema>;

export const stageSchema = z.enum(['bootstrap', 'build', 'test', 'polish', 'integration']);

const iterationSchema = z.object({
  number: z.number(),
  action: actionSchema,
  phase: stageSchema,
  reasoning: z.string(),
  /** What was asked for. Two iterations with the same action and subject tried the same thing. */
  subject: z.string(),
  /** The task or the question that it became, whose outcome is then the iteration's. */
  task_id: z.number().nullable(),
  question_id: z.string().nullable(),
  /** For any other action, once it has been carried out. */
  result: z.object({ ok: z.boolean(), output: z.string() }).nullable(),
});
export type Iteration = z.infer<typeof iterationSchema>;

export const loopSchema = z.object({
  phase: stageSchema,
  next_steps: z.array(z.string()),
  blockers: z.array(z.string()),
  /** The latest iterations, oldest first. The journal has them all. */
  log: z.array(iterationSchema),
  /** Failures up to this iteration have already stopped a run. */
  reported: z.number(),
  /** Checks that were red before the run, and have sent the supervisor back once. */
  excused: z.array(z.string()),
});
export type Loop = z.infer<typeof loopSchema>;

export const NEW_LOOP: Loop = { phase: 'bootstrap', next_steps: [], blockers: [], log: [], reported: 0, excused: [] };
