import { setTimeout as tick } from 'node:timers/promises';

/** Polls until `probe` gives something truthy. `what` names it, or describes the state, if that never happens. */
export async function waitFor(probe, what: string | (() => string) = 'the condition', patience = 30_000) {
  const deadline = Date.now() + patience;
  for (;;) {
    const value = await probe();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${typeof what === 'string' ? what : what()}`);
    await tick(20);
  }
}
