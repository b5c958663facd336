import type { WorkerEnding } from '../../machine/ports.ts';
import type { Config } from '../../state/model/config.ts';
import { LONGEST_TIMER_MS } from '../../state/model/limits.ts';
import { formatDuration, parseDuration } from '../../state/model/text.ts';

export function idleLimit(config: Config): number {
  return Math.min(parseDuration(config.worker.idle_timeout) ?? LONGEST_TIMER_MS, LONGEST_TIMER_MS);
}

/** Tells when a worker has given no sign of life for `worker.idle_timeout`. */
export class Silence {
  private readonly expiry = new AbortController();
  private timer: NodeJS.Timeout | null = null;

  constructor(private readonly limit_ms: number) {}

  get signal(): AbortSignal {
    return this.expiry.signal;
  }

  /** Time counts only while listening, and from zero each time. */
  listen(on: boolean): void {
    if (on) {
      this.timer ??= setTimeout(() => this.expiry.abort(), this.limit_ms);
    } else if (this.timer) {
      clearTimeout(this.timer);
      this.timer = null;
    }
  }

  heard(): void {
    this.timer?.refresh();
  }

  ending(who: string): WorkerEnding {
    const cause = `${who} was silent for ${formatDuration(this.limit_ms)}, so it was stopped.`;
    return { kind: 'crashed', message: `${cause} If it needs longer, raise worker.idle_timeout.` };
  }
}
