/** The document that a run is bound to, and how far the plan covers it. */
import * as z from 'zod';
import type { Task } from './task.ts';

const criterionSchema = z.object({ id: z.string(), text: z.string() });
export type Criterion = z.infer<typeof criterionSchema>;

export const specSchema = z.object({
  /** From the project's root. */
  path: z.string(),
  /** Of the text that the criteria were read from. */
  digest: z.string(),
  criteria: z.array(criterionSchema),
  /** The last `AC-` number given out. None is given twice. */
  counter: z.number(),
});
export type Spec = z.infer<typeof specSchema>;

export interface Coverage extends Criterion {
  tasks: number[];
  /** `backed`: a task that covers it has a proof, and none is still to do. */
  state: 'uncovered' | 'unproven' | 'backed';
}

export function coverageOf(spec: Spec | null, tasks: readonly Task[]): Coverage[] {
  const covering = new Map<string, Task[]>(spec?.criteria.map(({ id }) => [id.toUpperCase(), []]));
  for (const task of tasks.filter(({ status }) => status !== 'skipped'))
    for (const id of task.covers) covering.get(id.toUpperCase())?.push(task);
  return (spec?.criteria ?? []).map((criterion) => {
    const own = covering.get(criterion.id.toUpperCase()) ?? [];
    const backed =
      own.every(({ status }) => status === 'done') &&
      own.some(({ proof }) => proof === 'verified' || proof === 'reviewed');
    const state = own.length === 0 ? 'uncovered' : backed ? 'backed' : 'unproven';
    return { ...criterion, tasks: own.map((task) => task.id), state };
  });
}

export function criteriaOf(spec: Spec | null, { covers }: Task): Criterion[] {
  return spec?.criteria.filter(({ id }) => covers.some((each) => each.toUpperCase() === id.toUpperCase())) ?? [];
}
