import { createHash } from 'node:crypto';

/** The same seed gives the same choices. What they hit still depends on how the processes are scheduled. */
export function dice(seed: number) {
  let throws = 0;
  const below = (limit: number) => createHash('sha256').update(`${seed}.${throws++}`).digest().readUInt32BE() % limit;
  return { below, pick: <T>(choices: readonly T[]) => choices[below(choices.length)] };
}
