import { constants } from 'node:os';
import type { PtyProcess } from '../terminal/types.ts';

export type Exit = Awaited<PtyProcess['exited']>;

/** Waits until the process and its descendants have exited. Kills them if `signal` aborts first. */
export async function waitForExit(child: PtyProcess, signal: AbortSignal): Promise<Exit> {
  const end = (): void => void child.end();
  if (signal.aborted) end();
  signal.addEventListener('abort', end);
  try {
    return await child.exited;
  } finally {
    signal.removeEventListener('abort', end);
  }
}

export function exitedCleanly({ exit_code, signal }: Exit): boolean {
  return exit_code === 0 && !signal;
}

/** Such as `exited with code 3`. */
export function describeExit({ exit_code, signal }: Exit): string {
  if (!signal) return exit_code === null ? 'could not be started' : `exited with code ${exit_code}`;
  const name = Object.entries(constants.signals).find(([, number]) => number === signal)?.[0];
  return `was ended by ${name ?? `signal ${signal}`}`;
}
