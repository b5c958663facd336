/**
 * A provider's cache entry can be read only once the reply to the request that writes it has begun. Critics and judges
 * are asked all at once, so each would pay in full for the plan or the diff unless the others let the first go ahead.
 */
import { setTimeout as sleep } from 'node:timers/promises';

/** Some servers send nothing until the model has done thinking, and the saving is not worth that long a wait. */
const LONGEST_WAIT_MS = 5000;

/** By prefix, the requests whose reply has yet to begin. Each aborts when it does. */
const writing = new Map<string, AbortSignal>();

/**
 * Waits for a request with the same prefix, if one is ahead. Otherwise this one is, and gets a function to call when its
 * reply begins or fails.
 */
export async function waitForCache(prefix: string, signal: AbortSignal): Promise<(() => void) | undefined> {
  const ahead = writing.get(prefix);
  if (ahead) {
    const over = AbortSignal.any([ahead, signal]);
    await sleep(LONGEST_WAIT_MS, undefined, { signal: over }).catch(() => signal.throwIfAborted());
    return undefined;
  }
  const begun = new AbortController();
  writing.set(prefix, begun.signal);
  begun.signal.addEventListener('abort', () => writing.delete(prefix));
  return () => begun.abort();
}
