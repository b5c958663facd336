/** The suite always tries the same inputs. `FUZZ_SEED` and `FUZZ_EFFORT`, a multiplier, look further. */
export function runs(count: number) {
  return { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: count * Number(process.env.FUZZ_EFFORT ?? 1) };
}
