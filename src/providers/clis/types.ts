import type { WorkerEnding } from '../../machine/ports.ts';
import type { Config } from '../../state/model/config.ts';
import type { Usage } from '../../state/model/usage.ts';

export type Env = Readonly<Record<string, string | undefined>>;
export type Permissions = Config['worker']['permissions'];

/** All that cloop knows about one agent CLI. The runners in `workers/` and `models/` do the rest. */
export interface AgentCli {
  /** Such as `Claude Code`. */
  title: string;
  /** The command that installs it. */
  install: string;
  /** What a worker may do unasked at each level, in a few words. */
  permissions: Record<Permissions, string>;
  /** Both of these read the prompt on stdin and print one JSON event a line, for a `reader`. */
  headless(request: WorkerLaunch): Launch;
  supervisor(request: SupervisorLaunch): Launch;
  reader(): StreamReader;
  /** Absent if the end of its turn cannot be told reliably; it then always runs headless. */
  ui?: AgentUi;
}

export interface Launch {
  args: string[];
  /** Undefined removes a variable. */
  env: Env;
}

interface LaunchRequest {
  /** Empty leaves the choice to the CLI. */
  model: string;
  /** The environment that it would inherit. */
  env: Env;
}

export interface WorkerLaunch extends LaunchRequest {
  permissions: Permissions;
}

export interface SupervisorLaunch extends LaunchRequest {
  schema: Record<string, unknown>;
}

/** How a turn ended, by the CLI's own account. */
export type Outcome = Extract<WorkerEnding, { kind: 'message' | 'crashed' | 'refused' }>;

/** Something to show. Its text is as the CLI gave it, and not yet safe to print. */
export type Progress =
  | { kind: 'thinking' | 'text' | 'notice'; text: string }
  | { kind: 'tool'; name: string; subject: string }
  | { kind: 'tool_result'; text: string; failed: boolean };

/** Follows the events of one headless run. */
export interface StreamReader {
  /** Ignores what it does not know. */
  read(event: unknown): Progress[];
  /** Null until the turn has ended, or is known to be hopeless. */
  outcome(): Outcome | null;
  /** So far. */
  usage(): Usage;
}

export interface AgentUi {
  /** `hook` is a shell command to run at each event of a turn, with the event as JSON on its stdin. */
  launch(request: WorkerLaunch & { promptFile: string; hook: string }): Launch & { stdin?: string };
  readHook(event: unknown): HookEvent | null;
  /** What the transcripts that its hooks named record from `since` on. */
  usage(transcripts: readonly string[], env: Env, since: Date): Promise<Usage>;
}

export type HookEvent = { transcript?: string } & (
  | { kind: 'opened' | 'prompted' }
  | { kind: 'ended'; outcome: Outcome }
);
