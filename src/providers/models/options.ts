import type { Refusal, SupervisorReply } from '../../machine/ports.ts';
import type { Config } from '../../state/model/config.ts';
import { formatDuration, parseDuration } from '../../state/model/text.ts';
import { NO_USAGE, type Usage } from '../../state/model/usage.ts';
import type { AgentOptions } from '../agent/loop.ts';

const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface SupervisorOptions extends AgentOptions {
  root: string;
  /** A private folder outside the project. */
  scratch: string;
}

export function timeLimit(config: Config): number {
  const limit = parseDuration(config.supervisor.timeout);
  if (limit === null) throw new Error('supervisor.timeout was not validated');
  return Math.min(Math.ceil(limit), LONGEST_TIMER_MS);
}

export function refuse(kind: Refusal['kind'], message: string, usage: Usage = NO_USAGE): SupervisorReply {
  return { refusal: { kind, message }, usage };
}

export function tooSlow(config: Config, usage: Usage): SupervisorReply {
  const limit = formatDuration(timeLimit(config));
  return refuse(
    'unavailable',
    `The supervisor gave no reply in ${limit}. Run again, or raise supervisor.timeout.`,
    usage,
  );
}
