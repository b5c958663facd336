import type { Billing, Spend, WorkerEnding } from '../../../machine/ports.ts';
import type { Env } from '../../../state/model/common/values.ts';
import type { Config } from '../../../state/model/config/config.ts';
import type { StreamReader } from './reader.ts';

export type Permissions = Config['worker']['permissions'];

/** How messages speak of a CLI. */
export interface CliIdentity {
  /** Such as `Claude Code`. */
  title: string;
  /** What to do when it is not signed in, such as "Run `codex login`". */
  signIn: string;
}

/** All that cloop knows about one agent CLI. The runners in `workers/` and `models/` do the rest. */
export interface AgentCli extends CliIdentity {
  /** The command that installs it. */
  install: string;
  /** What a worker may do unasked at each level, in a few words. */
  permissions: Record<Permissions, string>;
  reportsCost: boolean;
  /** Its stream or its record tells of each model call, and not only of a total at the end. */
  reportsAsItGoes: boolean;
  /** As supervisor it keeps no record. */
  supervisesOffRecord?: boolean;
  /** `supervisor` hands it the reply's schema, which otherwise goes into the prompt. */
  takesSchema?: boolean;
  /** It asks whether to trust a repository, and its answer holds for all of that repository's worktrees. */
  trustsRepositories?: boolean;
  /** It has no error events: what it prints before a non-zero exit is its error, however far it got. */
  failsOnStderr?: boolean;
  account: AgentAccount;
  /** Both of these read the prompt on stdin and print one JSON event a line, for a `reader`. */
  headless(request: WorkerLaunch): Launch;
  supervisor(request: SupervisorLaunch): Launch;
  /** In a conversation that is `continued`, it leaves out any total that includes earlier runs. */
  reader(continued?: boolean): StreamReader;
  ui: AgentUi;
  /**
   * Follows its own record of a conversation, for what was used from `since` on. Needed where the stream gives tokens
   * late, in part or not at all, and for its UI.
   */
  record?(conversation: string, env: Env, since: Date): ReadRecord;
  /** How to ask it what one of `StreamReader.subagents` has used from `since` on. */
  subagents?: { args(id: string): string[]; spend(printed: string, since: Date): Spend | undefined };
}

/** Reads what has been added, and returns the total so far. Null while the record is not to be found. */
export type ReadRecord = () => Spend | null;

export interface Launch {
  args: string[];
  /** Undefined removes a variable. */
  env?: Env;
  /** The id given to a new conversation, for a CLI that would not tell its own in time. */
  conversation?: string;
}

interface LaunchRequest {
  /** Empty leaves the choice to the CLI. */
  model: string;
  /** The environment that it would inherit. */
  env: Env;
  /** Private to this run, and removed after it. */
  folder: string;
}

export interface WorkerLaunch extends LaunchRequest {
  permissions: Permissions;
  /** It is only to look, whatever `permissions` says. */
  readOnly: boolean;
  /** It runs in cloop's sandbox. */
  confined: boolean;
  /** The one to continue. */
  conversation: string | null;
}

export interface SupervisorLaunch extends LaunchRequest {
  schema: Record<string, unknown>;
}

export interface UiLaunch extends WorkerLaunch {
  /** Null at a takeover, when the user gives the next prompt. */
  promptFile: string | null;
}

/** How a turn ended, by the CLI's own account. */
export type Outcome = Extract<WorkerEnding, { kind: 'message' | 'crashed' | 'refused' }>;

/** Something to show. Its text is as the CLI gave it, and not yet safe to print. */
export type StreamEvent =
  | { kind: 'thinking' | 'text' | 'notice'; text: string }
  | { kind: 'tool'; name: string; subject: string }
  | { kind: 'tool_result'; text: string; failed: boolean };

export interface AgentUi {
  launch(request: UiLaunch): Launch & { stdin?: string | null };
  /**
   * Called just before the launch. What it returns gives the events since it was last called. Absent if the end of a
   * turn cannot be told reliably; the UI is then opened only for a takeover.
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

/** `hint` tells the user what to do once it runs. */
export type AccountCommand = Launch & { hint?: string };

/** All of this goes through the CLI's own commands. cloop never opens its credential files. */
export interface AgentAccount {
  login(method: LoginMethod): AccountCommand;
  logout: AccountCommand;
  /** `quick` leaves out what takes seconds, at the price of a vaguer answer. */
  standing(query: Query, env: Env, quick: boolean): Promise<AccountStatus>;
  models(query: Query): Promise<string[]>;
}
