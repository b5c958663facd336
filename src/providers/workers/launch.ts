import type { WorkerEnding } from '../../machine/ports.ts';
import type { Argv } from '../clis/executable.ts';
import type { AgentCli, Permissions } from '../clis/types.ts';
import { describeExit, type Exit } from './exit.ts';

/** An agent CLI as this project has set it up. */
export interface Agent {
  cli: AgentCli;
  argv: Argv;
  model: string;
  permissions: Permissions;
}

/** Feeds a file to a program that stays in its PTY. A long prompt fits neither in an argument nor in typed input. */
export function withStdin(file: string, argv: readonly string[]): string[] {
  // Echoed keys would land in the middle of the program's output.
  return ['/bin/sh', '-c', 'stty -echo 2>/dev/null; exec "$@" < "$0"', file, ...argv];
}

/** A CLI that never got as far as its prompt would fail every attempt alike, so this spends none. */
export function neverStarted(cli: AgentCli, exit: Exit, printed: string): WorkerEnding {
  const cause = `${cli.title} ${describeExit(exit)} before it started work.`;
  const message = [cause, printed.trim(), 'Check that it runs in this folder, and its settings, then run again.'];
  return { kind: 'refused', refusal: { kind: 'setup', message: message.filter(Boolean).join('\n') } };
}
