import * as z from 'zod';
import { projectSchema } from '../project.ts';

export const CHECKPOINT_FORMAT = 1;

/** A named restore point: the plan, and the code that went with it. */
export const checkpointSchema = z.object({
  format: z.literal(CHECKPOINT_FORMAT),
  name: z.string(),
  time: z.string(),
  code: z.object({ head: z.string().nullable(), tree: z.string() }),
  project: projectSchema,
});
export type Checkpoint = z.infer<typeof checkpointSchema>;
