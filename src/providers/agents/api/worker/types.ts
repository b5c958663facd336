/** What cloop's own agent is given for one run. */

import type { Executor, OnSpend } from '../../../../machine/ports.ts';
import type { Env } from '../../../../state/model/common/values.ts';
import type { ApiBackend, Config } from '../../../../state/model/config/config.ts';
import type { Redactor } from '../../../../state/model/config/redact.ts';
import type { StreamEvent } from '../../clis/reader.ts';
import type { ApiKey } from '../endpoint.ts';
import type { OnText } from '../wires/types.ts';
import type { Tool } from './tools/tool.ts';

export interface AgentOptions {
  config: Config;
  redactor: Redactor;
  apiKey: ApiKey;
}

export interface Observer {
  /** Receives the model's text as it streams. */
  stream: OnText;
  show(event: StreamEvent): void;
  /** Called with true while waiting for a reply, and with false while tools run. */
  asking(is: boolean): void;
}

export interface AgentRequest {
  backend: ApiBackend;
  model: string;
  system: string;
  prompt: string;
  /** Leading sections of the prompt that other requests share, and so are worth caching. */
  shared?: readonly string[];
  tools: readonly Tool[];
  exec: Executor;
  /** Added to the environment of the agent's commands. */
  env?: Env;
  max_turns: number;
  signal: AbortSignal;
  /** If an answer hits the token limit, ask again instead of returning it. */
  needsWholeAnswer?: boolean;
  /** Where commands show their output. */
  pane?: string;
  observer?: Observer;
  consent?: Consent;
  /** Called with every piece of a reply. */
  onReplying?(): void;
  /** May abort `signal`. Nothing new starts after that, but a final answer is still returned. */
  onSpend?: OnSpend;
}

/** Whether a tool may make this change. */
export type Consent = (tool: string, proposal: string) => Promise<boolean>;
