/**
 * Holds back requests that share a prompt prefix until the first has cached it. A cache entry is readable only once the
 * reply that writes it has begun. Critics and judges are asked at once, so each would otherwise pay full price.
 */
import { setTimeout as sleep } from 'node:timers/promises';

/** Some servers send nothing until the model finishes thinking, and the saving is not worth that wait. */
const LONGEST_WAIT_MS = 5000;

/** The requests whose reply has not begun, by prefix. Each signal aborts when its reply begins. */
const writing = new Map<string, AbortSignal>();

/**
 * Waits if a request with the same prefix is in flight. Otherwise returns at once with a function that the caller must
 * call when its own reply begins or fails.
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
