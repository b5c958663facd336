import type { OnSpend, Spend } from '../../../machine/ports.ts';
import type { Env } from '../../../state/model/common/values.ts';
import { tokensOf } from '../../../state/model/run/usage.ts';
import type { StreamReader } from './reader.ts';
import { PLAIN_ID } from './records.ts';
import { addSpend, NO_SPEND, UNKNOWN_SPEND } from './spend.ts';
import type { AgentCli, ReadRecord } from './types.ts';

const POLL_MS = 100;
/** Searching for a record is slow. After this many misses, search only once in this many polls. */
const EAGER_POLLS = 30;

export interface MeterOptions {
  record: AgentCli['record'];
  /** The CLI's environment, which says where its records are. */
  env: Env;
  /** The requested model. May be empty. */
  model: string;
  onSpend?: OnSpend;
}

interface Followed {
  read: ReadRecord;
  spend: Spend | null;
  misses: number;
}

/**
 * Keeps the running usage of one attempt or one supervisor request. A CLI's event stream and its on-disk record cover
 * the same calls, and either may lag or omit some, so the higher of the two is used. The total never decreases.
 */
export class Meter {
  readonly since = new Date();
  private readonly streams: StreamReader[] = [];
  private readonly records = new Map<string, Followed>();
  private readonly subagents = new Map<string, Spend>();
  private highest = NO_SPEND;
  private reported = NO_SPEND;
  private usedUi = false;

  constructor(private readonly options: MeterOptions) {}

  addStream(reader: StreamReader): void {
    this.streams.push(reader);
  }

  /** Notes that the CLI ran its own UI. That has no stream, so usage is unknown unless a record covers it. */
  addUi(): void {
    this.usedUi = true;
  }

  addConversation(id: string): void {
    const { record, env } = this.options;
    if (!record || this.records.has(id) || !PLAIN_ID.test(id)) return;
    this.records.set(id, { read: record(id, env, this.since), spend: null, misses: 0 });
  }

  /** Sets the usage of a subagent that neither the stream nor the record covers. */
  setSubagent(id: string, spend: Spend): void {
    this.subagents.set(id, spend);
  }

  /** Follows the records while `body` runs. */
  async during<T>(body: () => Promise<T>): Promise<T> {
    const timer = setInterval(() => this.poll(), POLL_MS);
    try {
      return await body();
    } finally {
      clearInterval(timer);
    }
  }

  /** Calls `onSpend` if the total has grown. */
  report(): void {
    const total = this.total();
    if (tokensOf(total.usage) === tokensOf(this.reported.usage) && total.usage.cost_usd <= this.reported.usage.cost_usd)
      return;
    this.reported = total;
    this.options.onSpend?.(total);
  }

  /** The final total. Call it after the CLI has exited. */
  final(): Spend {
    const records = [...this.records.values()];
    for (const record of records) record.spend = record.read();
    const covered = !this.usedUi || (records.length > 0 && records.every(({ spend }) => spend));
    return covered ? this.total() : addSpend(this.total(), UNKNOWN_SPEND);
  }

  private poll(): void {
    for (const record of this.records.values()) {
      if (record.spend || ++record.misses < EAGER_POLLS || record.misses % EAGER_POLLS === 0) {
        record.spend = record.read();
      }
    }
    this.report();
  }

  private total(): Spend {
    const streamed = sum([...this.streams.map((reader) => reader.spend()), ...this.subagents.values()]);
    const recorded = sum([...this.records.values()].map(({ spend }) => spend ?? NO_SPEND));
    const now = isFuller(recorded, streamed) ? recorded : streamed;
    const best = tokensOf(now.usage) < tokensOf(this.highest.usage) ? this.highest : now;
    const usage = {
      ...best.usage,
      input_tokens: Math.max(best.usage.input_tokens, this.highest.usage.input_tokens),
      output_tokens: Math.max(best.usage.output_tokens, this.highest.usage.output_tokens),
    };
    this.highest = { ...best, usage, model: best.model ?? recorded.model ?? (this.options.model || undefined) };
    return this.highest;
  }
}

function sum(parts: readonly Spend[]): Spend {
  return parts.reduce(addSpend, NO_SPEND);
}

/** Whether the first has more tokens than the second, or as many and a higher cost. */
function isFuller({ usage: a }: Spend, { usage: b }: Spend): boolean {
  return tokensOf(a) === tokensOf(b) ? a.cost_usd > b.cost_usd : tokensOf(a) > tokensOf(b);
}
