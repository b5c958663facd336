/** The supervisor, the workers and their panes. */

import type { Env } from '../../state/model/common/values.ts';
import type { Price, Usage } from '../../state/model/run/usage.ts';
import type { Executor } from './execution.ts';

export interface SupervisorChoice {
  backend: string;
  model?: string;
}

/** A provider would not or could not serve a call. The task is not at fault, so no attempt is spent. */
export interface Refusal {
  /** `auth`: needs a sign-in or credit. `limit`: a usage limit. `setup`: a missing binary, key or permission. */
  kind: 'auth' | 'limit' | 'setup' | 'unavailable';
  /** The cause and the next step. */
  message: string;
  retry_at?: string;
}

/** What a call used, in as much detail as the provider gives for pricing it. */
export interface Spend {
  usage: Usage;
  /** The model that did most of the work. */
  model?: string;
  /** How many of the input tokens were read from the cache. */
  cached_tokens?: number;
  /** How many of them were written to it, where that has a price of its own. */
  cache_write_tokens?: number;
  /** Calls whose tokens the server never reported. They are not in `usage`, and stay unpriced whatever the price. */
  unreported_calls?: number;
}

/** The price of a call with this much input. Undefined if there is none. */
export type PriceList = (model: string | undefined, input_tokens: number) => Price | undefined;

/** Called after each model call, with the total used so far. */
export type OnSpend = (spend: Spend) => void;

export interface Prompt {
  /** The whole text. */
  prompt: string;
  /** The sections that the prompt begins with, in order. Other calls begin with them too, so each is worth caching. */
  shared?: readonly string[];
}

export interface SupervisorRequest extends Prompt {
  purpose: string;
  /** The JSON Schema of the reply. Properties may be optional. */
  schema: Record<string, unknown>;
  /** The folder to read, if it is not the project's own. */
  dir?: string;
  onSpend?: OnSpend;
}

/** `text` is whatever the model said, even if it was cut off; the caller extracts and validates it. */
export type SupervisorReply = Spend & ({ text: string } | { refusal: Refusal });

export interface Supervisor {
  /** Such as `claudecode` or `anthropic (claude-opus-4-6)`. */
  readonly label: string;
  /** Its replies carry a cost, and not only tokens. */
  readonly reportsCost: boolean;
  /** Once `signal` aborts, it rejects as soon as all that it started is gone. */
  ask(request: SupervisorRequest, signal: AbortSignal): Promise<SupervisorReply>;
}

export type Claim =
  | { kind: 'done' | 'failed'; summary: string }
  /** `context` is what the worker said before it asked. */
  | { kind: 'question'; question: string; context?: string };

export type WorkerEnding =
  /** It finished its turn cleanly. The claim is read from `text`, its final message and nothing else. */
  | { kind: 'message'; text: string; denied_tools: string[] }
  /** It gave a structured result, or an exit code that stands for one. */
  | { kind: 'claim'; claim: Claim }
  | { kind: 'crashed'; message: string }
  | { kind: 'refused'; refusal: Refusal }
  /** The signal aborted it. */
  | { kind: 'stopped' };

export interface WorkerResult extends Spend {
  ending: WorkerEnding;
  exit_code: number | null;
}

/**
 * `dialog`: the agent shows a dialog of its own, or was interrupted. `held`: its turn is over, but the user still has
 * the keyboard.
 */
export type Wait = 'dialog' | 'held';

export interface WorkerRequest {
  task: { id: number; title: string };
  attempt: number;
  /** The worker must not edit files. cloop compares the files afterwards, since not every worker can be restricted. */
  read_only?: boolean;
  prompt: string;
  pane: string;
  /** Added to the environment of its programs. */
  env: Env;
  /** See `Checkout.showAsWorktree`. */
  showAsWorktree(): Promise<() => void>;
  /** One line on what the worker is doing now. */
  onActivity(text: string): void;
  /** Null once the worker no longer waits for the user. */
  onWaiting(wait: Wait | null): void;
  onSpend?: OnSpend;
  /**
   * An id from `onConversation`, to continue with `prompt` as the next message. A fresh conversation starts instead if
   * that one is gone, or was held with another worker or in another folder.
   */
  conversation?: string | null;
  /** Called as soon as the conversation has an id, and again if that changes. */
  onConversation?(id: string): void;
  /** Stops a headless worker and reopens its conversation in its own UI, in the same pane. See `canTakeOver`. */
  takeover?: AbortSignal;
}

/** Which account pays for a worker. */
export interface Billing {
  route: 'subscription' | 'api' | 'unknown';
  /** Such as `the API key in ANTHROPIC_API_KEY, which overrides any subscription`. */
  text: string;
}

export interface Worker {
  /** The backend or profile, such as `claudecode`. */
  readonly name: string;
  /** Such as `claudecode (sonnet, headless)`. */
  readonly label: string;
  /** What it may do unasked, in a few words. */
  readonly permissions: string;
  /** It runs headless, and supports `WorkerRequest.takeover`. */
  readonly canTakeOver: boolean;
  /** Its results carry a cost, and not only tokens. */
  readonly reportsCost: boolean;
  /** It calls `WorkerRequest.onSpend` after each model call. Otherwise its usage is known only at its end. */
  readonly reportsAsItGoes: boolean;
  /** `env` is what the project adds to its environment. Never rejects. */
  billing(env?: Env): Promise<Billing>;
  /** Resolves, aborted or not, only when the worker and all that it started are gone. */
  run(request: WorkerRequest, exec: Executor, signal: AbortSignal): Promise<WorkerResult>;
}

export interface Workers {
  /** The worker of that name, or the project's own for null. Throws if it is unknown or not set up. */
  get(name: string | null): Worker;
}

/** One terminal per lane, shared by its attempts and their checks. */
export interface TaskPanes {
  open(pane: string): void;
  /** Prints a line of cloop's own. */
  say(pane: string, text: string): void;
  /** What the pane has shown since the last `restartLog`, bounded: with its colours, and as plain text. */
  log(pane: string): Promise<{ styled: string; text: string }>;
  restartLog(pane: string): void;
  /** Nothing more will run in it. */
  close(pane: string): void;
}
