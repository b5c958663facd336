import type { WorkerEnding } from '../../machine/ports.ts';
import { AwakeTimer } from '../../state/model/common/awake-timer.ts';
import { LONGEST_TIMER_MS } from '../../state/model/common/limits.ts';
import { formatDuration, parseDuration } from '../../state/model/common/text.ts';
import type { Config } from '../../state/model/config/config.ts';

export function idleLimit(config: Config): number {
  return Math.min(parseDuration(config.worker.idle_timeout) ?? LONGEST_TIMER_MS, LONGEST_TIMER_MS);
}

/** Aborts `signal` when a worker has shown no activity for `worker.idle_timeout`. */
export class IdleTimer {
  private readonly expiry = new AbortController();
  private readonly timer: AwakeTimer;

  constructor(private readonly limit_ms: number) {
    this.timer = new AwakeTimer(limit_ms, () => this.expiry.abort());
  }

  get signal(): AbortSignal {
    return this.expiry.signal;
  }

  /** Starts or stops the timer. Stopping also resets it. */
  setRunning(on: boolean): void {
    if (on) {
      this.timer.run();
    } else {
      this.timer.hold();
      this.timer.reset();
    }
  }

  reset(): void {
    this.timer.reset();
  }

  ending(who: string): WorkerEnding {
    const cause = `${who} was silent for ${formatDuration(this.limit_ms)}, so it was stopped.`;
    return { kind: 'crashed', message: `${cause} If it needs longer, raise worker.idle_timeout.` };
  }
}
