/** The interface that each agent CLI adapter implements. */

import type { Billing, Spend } from '../../../machine/ports.ts';
import type { Env } from '../../../state/model/common/values.ts';
import type { Config } from '../../../state/model/config/config.ts';
import type { Outcome, StreamReader } from './reader.ts';

export type Permissions = Config['worker']['permissions'];

/** How messages refer to a CLI. */
export interface CliIdentity {
  /** Such as `Claude Code`. */
  title: string;
  /** What to do when it is not signed in, such as "Run `codex login`". */
  signIn: string;
}

/** Describes one agent CLI: its arguments, output and accounts. `worker/` and `supervisor.ts` run it. */
export interface AgentCli extends CliIdentity {
  /** The command that installs it. */
  install: string;
  /** What a worker may do unasked at each level, in a few words. */
  permissions: Record<Permissions, string>;
  reportsCost: boolean;
  /** The CLI reports usage after each model call, not only as a total at the end. */
  reportsAsItGoes: boolean;
  /** The CLI writes no record of the conversation when run as supervisor. */
  noRecordAsSupervisor?: boolean;
  /** `supervisor` passes the reply's schema as an argument. Otherwise the schema is appended to the prompt. */
  takesSchema?: boolean;
  /** The CLI asks whether to trust a repository, and the answer covers all of that repository's worktrees. */
  trustsRepositories?: boolean;
  /** The CLI has no error events. What it prints before a non-zero exit is the error, even after work began. */
  failsOnStderr?: boolean;
  account: AgentAccount;
  /** With `headless` and `supervisor`, the CLI reads the prompt on stdin and prints JSON lines for `reader`. */
  headless(request: WorkerLaunch): Launch;
  supervisor(request: SupervisorLaunch): Launch;
  /** For a `continued` conversation, the reader ignores totals that include earlier runs. */
  reader(continued?: boolean): StreamReader;
  ui: AgentUi;
  /**
   * Reads the usage from `since` on in the CLI's on-disk record of a conversation. Needed for interactive runs, and
   * when the stream's token counts are late, partial or missing.
   */
  record?(conversation: string, env: Env, since: Date): ReadRecord;
  /** How to ask the CLI for the usage of one of `StreamReader.subagents` from `since` on. */
  subagents?: { args(id: string): string[]; spend(printed: string, since: Date): Spend | undefined };
}

/** Reads a record's new entries and returns the total so far, or null if the record has not been found yet. */
export type ReadRecord = () => Spend | null;

export interface Launch {
  args: string[];
  /** Undefined removes a variable. */
  env?: Env;
  /** The id that cloop chose for a new conversation, for a CLI that reports its own too late. */
  conversation?: string;
}

interface LaunchRequest {
  /** Empty leaves the choice to the CLI. */
  model: string;
  /** The environment that the CLI would inherit. */
  env: Env;
  /** Private to this run, and removed after it. */
  folder: string;
}

export interface WorkerLaunch extends LaunchRequest {
  permissions: Permissions;
  /** The worker may only read, whatever `permissions` says. */
  readOnly: boolean;
  /** The CLI runs inside cloop's sandbox. */
  confined: boolean;
  /** The id of the conversation to resume. */
  conversation: string | null;
}

export interface SupervisorLaunch extends LaunchRequest {
  schema: Record<string, unknown>;
}

export interface UiLaunch extends WorkerLaunch {
  /** Null at a takeover, when the user gives the next prompt. */
  promptFile: string | null;
}

export interface AgentUi {
  launch(request: UiLaunch): Launch & { stdin?: string | null };
  /**
   * Called just before launch. Returns a function that gives the events since its last call. Absent if the end of a
   * turn cannot be detected reliably, in which case the UI is opened only for a takeover.
   */
  listen?(request: UiLaunch): () => TurnEvent[];
}

/** `alive` says only that something happened. */
export type TurnEvent = { conversation?: string } & (
  | { kind: 'alive' | 'prompted' }
  | { kind: 'ended'; outcome: Outcome }
);

/** Runs the CLI with these arguments. `ok` is false if it failed or took too long. */
export type Query = (...args: string[]) => Promise<{ ok: boolean; stdout: string; stderr: string }>;

export interface AccountStatus extends Billing {
  /** Null if the CLI has no way to say. */
  signed_in: boolean | null;
}

export type LoginMethod = 'device' | 'browser';

/** `hint` tells the user what to do once the command is running. */
export type AccountCommand = Launch & { hint?: string };

/** Account operations. All use the CLI's own commands: cloop never opens its credential files. */
export interface AgentAccount {
  login(method: LoginMethod): AccountCommand;
  logout: AccountCommand;
  /** `quick` skips checks that take seconds, and may give a vaguer answer. */
  status(query: Query, env: Env, quick: boolean): Promise<AccountStatus>;
  models(query: Query): Promise<string[]>;
}
