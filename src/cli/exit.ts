import { constants } from 'node:os';
import type { RunEnd } from '../state/model/project.ts';

export const EXIT = { ok: 0, failed: 1, invalid: 2, paused: 3, needs_user: 4 } as const;

export function exitCodeOf({ kind, code }: RunEnd): number {
  return code ?? (kind === 'complete' || kind === 'planned' ? EXIT.ok : EXIT[kind]);
}

/** As a shell reports it: 130 for Ctrl+C, 143 for SIGTERM. */
export function exitCodeAfter(signal: NodeJS.Signals): number {
  return 128 + constants.signals[signal];
}
