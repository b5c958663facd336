import type { WorkerEnding } from '../../../../machine/ports.ts';
import type { Env } from '../../../../state/model/common/values.ts';
import type { Attempt } from '../../attempt.ts';
import type { Conversations } from '../../conversations.ts';
import { describeExit, type Exit } from '../../exit.ts';
import type { Argv } from '../executable.ts';
import type { Meter } from '../meter.ts';
import type { AgentCli, Permissions, WorkerLaunch } from '../types.ts';

/** An agent CLI as this project has set it up. */
export interface Agent {
  cli: AgentCli;
  argv: Argv;
  env?: Env;
  model: string;
  permissions: Permissions;
  /** It starts in its own UI. */
  interactive: boolean;
}

/** An attempt of an agent CLI. */
export interface Session extends Attempt {
  agent: Agent;
  /** What each of its processes gets beyond cloop's own environment. */
  env: Env;
  conversations: Conversations;
  meter: Meter;
}

/** How one of its processes went. */
export interface ProcessRun {
  ending: WorkerEnding;
  exit_code: number | null;
  /** It failed before it took up the conversation, as a CLI does that cannot find it. */
  resumeFailed?: boolean;
}

export function launchRequest({ agent, env, folder, job, exec }: Session, conversation: string | null): WorkerLaunch {
  const { model, permissions } = agent;
  return {
    model,
    permissions,
    readOnly: job.read_only ?? false,
    confined: exec.sandboxed || exec.remote?.sharesFiles === true,
    env: { ...process.env, ...env },
    folder,
    conversation,
  };
}

/**
 * Lets a CLI that goes by the trust of a repository see which one its workspace belongs to. Call `started` as soon as the
 * CLI is past that question, and `gone` in any case.
 */
export async function showRepository({ agent, job, exec }: Session): Promise<{ started(): void; gone(): void }> {
  const nothing = (): void => {};
  const hide = agent.cli.trustsRepositories ? await job.showAsWorktree() : nothing;
  // The sandbox keeps git read-only, but only for as long as `.git` is not replaced.
  return { started: exec.sandboxed ? nothing : hide, gone: hide };
}

/** Feeds a file to a program that stays in its PTY. A long prompt fits neither in an argument nor in typed input. */
export function withStdin(file: string, argv: readonly string[]): string[] {
  // Echoed keys would land in the middle of the program's output.
  return ['/bin/sh', '-c', 'stty -echo 2>/dev/null; exec "$@" < "$0"', file, ...argv];
}

/** A CLI that never got as far as its prompt would fail every attempt alike, so this spends none. */
export function neverStarted(cli: AgentCli, exit: Exit, printed: string): WorkerEnding {
  const cause = `${cli.title} ${describeExit(exit)} before it started work.`;
  const last = printed.trim() && `It last printed: ${printed.trim()}`;
  const message = [cause, last, 'Check that it runs in this folder, and its settings, then run again.'];
  return { kind: 'refused', refusal: { kind: 'setup', message: message.filter(Boolean).join('\n') } };
}
