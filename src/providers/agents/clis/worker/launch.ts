import type { WorkerEnding } from '../../../../machine/ports.ts';
import type { Env } from '../../../../state/model/common/values.ts';
import type { ProgramAttempt } from '../../attempt.ts';
import type { Conversations } from '../../conversations.ts';
import { describeExit, type Exit } from '../../exit.ts';
import type { Argv } from '../executable.ts';
import type { Meter } from '../meter.ts';
import type { AgentCli, Permissions, WorkerLaunch } from '../types.ts';

/** An agent CLI as this project has set it up. */
export interface ConfiguredCli {
  cli: AgentCli;
  argv: Argv;
  env?: Env;
  model: string;
  permissions: Permissions;
  /** The CLI starts with its own UI instead of headless. */
  interactive: boolean;
}

/** The context of an attempt whose worker is an agent CLI. */
export interface CliAttempt extends ProgramAttempt {
  agent: ConfiguredCli;
  /** Added to cloop's environment for each of the attempt's processes. */
  env: Env;
  conversations: Conversations;
  meter: Meter;
}

/** The result of one CLI process. */
export interface ProcessRun {
  ending: WorkerEnding;
  exit_code: number | null;
  /** The CLI failed before it loaded the conversation, as happens when it cannot find it. */
  resumeFailed?: boolean;
}

export function launchRequest(
  { agent, env, folder, request, exec }: CliAttempt,
  conversation: string | null,
): WorkerLaunch {
  const { model, permissions } = agent;
  return {
    model,
    permissions,
    readOnly: request.read_only ?? false,
    confined: exec.sandboxed || exec.remote?.sharesFiles === true,
    env: { ...process.env, ...env },
    folder,
    conversation,
  };
}

/**
 * Makes the workspace appear as a worktree of the user's repository, for a CLI that decides trust by repository. Call
 * `started` once the CLI is past its trust question, and always call `gone` when it exits.
 */
export async function showAsWorktree({ agent, request, exec }: CliAttempt): Promise<{ started(): void; gone(): void }> {
  const nothing = (): void => {};
  const hide = agent.cli.trustsRepositories ? await request.showAsWorktree() : nothing;
  // In a sandbox, leave `.git` alone until exit: replacing it would defeat the sandbox's read-only protection.
  return { started: exec.sandboxed ? nothing : hide, gone: hide };
}

/**
 * Redirects a file to the stdin of a program in a PTY. A long prompt fits neither in an argument nor in typed input.
 */
export function withStdin(file: string, argv: readonly string[]): string[] {
  // Echoed keys would land in the middle of the program's output.
  return ['/bin/sh', '-c', 'stty -echo 2>/dev/null; exec "$@" < "$0"', file, ...argv];
}

/** A set-up refusal for a CLI that exited before its prompt. That would recur, so it must not use up an attempt. */
export function neverStarted(cli: AgentCli, exit: Exit, printed: string): WorkerEnding {
  const cause = `${cli.title} ${describeExit(exit)} before it started work.`;
  const last = printed.trim() && `It last printed: ${printed.trim()}`;
  const message = [cause, last, 'Check that it runs in this folder, and its settings, then run again.'];
  return { kind: 'refused', refusal: { kind: 'setup', message: message.filter(Boolean).join('\n') } };
}
