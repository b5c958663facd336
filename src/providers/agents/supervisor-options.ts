/** The options and helpers that every kind of supervisor shares. */

import type { Executor, Refusal, Spend, SupervisorReply } from '../../machine/ports.ts';
import { LONGEST_TIMER_MS } from '../../state/model/common/limits.ts';
import { formatDuration, parseDuration } from '../../state/model/common/text.ts';
import type { Config } from '../../state/model/config/config.ts';
import type { RunProgram } from '../process/types.ts';
import type { AgentOptions } from './api/worker/types.ts';
import { NO_SPEND } from './clis/spend.ts';

export interface SupervisorOptions extends AgentOptions {
  root: string;
  /** A private folder outside the project. */
  scratch: string;
  run: RunProgram;
  /** Creates the executor in which the built-in agent's tools read a folder. */
  executorAt(dir: string): Executor;
}

export function timeLimit(config: Config): number {
  const limit = parseDuration(config.supervisor.timeout);
  if (limit === null) throw new Error('supervisor.timeout was not validated');
  return Math.min(Math.ceil(limit), LONGEST_TIMER_MS);
}

export function withSchema(prompt: string, schema: object): string {
  return `${prompt}\n\nReply with JSON alone, in this schema:\n${JSON.stringify(schema)}`;
}

export function refuse(kind: Refusal['kind'], message: string, spend: Spend = NO_SPEND): SupervisorReply {
  return { refusal: { kind, message }, ...spend };
}

export function tooSlow(config: Config, spend: Spend): SupervisorReply {
  const limit = formatDuration(timeLimit(config));
  return refuse(
    'unavailable',
    `The supervisor gave no reply in ${limit}. Run again, or raise supervisor.timeout.`,
    spend,
  );
}
