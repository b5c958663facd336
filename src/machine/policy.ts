import { backendOf, type Config } from '../state/model/config.ts';
import { parseDuration } from '../state/model/text.ts';
import type { RunOptions } from './protocol.ts';

/** The rules of one run: its options, over the config. */
export interface Policy extends RunOptions {
  max_parallel: number;
  /** The name of the project's own worker. */
  worker: string;
  /** Further attempts after one fails a gate. */
  retries: number;
  attempt_ms: number;
  protect: readonly string[];
  /** The project's checks are detected rather than configured. */
  detects_checks: boolean;
  max_concurrent_checks: number;
}

export function policyOf(options: RunOptions, config: Config): Policy {
  return {
    ...options,
    max_parallel: options.max_parallel ?? config.max_parallel,
    worker: backendOf(config, 'worker'),
    retries: options.heal ? config.worker.retries : 0,
    attempt_ms: parseDuration(config.worker.timeout) ?? Number.POSITIVE_INFINITY,
    protect: config.verify.protect,
    detects_checks: config.verify.commands === undefined,
    max_concurrent_checks: config.verify.max_concurrent,
  };
}
