import type { Project } from '../../state/model/project.ts';
import type { JournalEntry } from '../../state/model/run/journal.ts';
import type { Usage } from '../../state/model/run/usage.ts';

export interface Measure {
  name: string;
  of(usage: Usage): number;
  show(amount: number): string;
}

const COST: Measure = { name: 'Cost', of: (usage) => usage.cost_usd, show: (amount) => `$${amount.toFixed(2)}` };
export const TOKENS: Measure = {
  name: 'Tokens',
  of: (usage) => usage.input_tokens + usage.output_tokens,
  show: (amount) => Math.round(amount).toLocaleString('en-US'),
};

/** Measures in tokens if no provider reported a price. */
export function measureOf({ totals }: Project): Measure {
  return totals.usage.cost_usd === 0 && TOKENS.of(totals.usage) > 0 ? TOKENS : COST;
}

/**
 * The running total after each call. It is worked back from the project's total, since the page has only the journal's
 * tail.
 */
export function spending(
  project: Project,
  journal: JournalEntry[],
  { of }: Measure,
): { time: number; total: number }[] {
  const entries = journal.filter(({ time }) => time >= project.created_at);
  const calls = entries.flatMap((entry) =>
    'usage' in entry && entry.usage ? { time: entry.time, amount: of(entry.usage) } : [],
  );
  const start = entries.find(({ type }) => type === 'run.started') ?? entries[0];
  if (!start || !calls[0]) return [];
  let total = Math.max(0, of(project.totals.usage) - calls.reduce((sum, { amount }) => sum + amount, 0));
  const points = [{ time: Math.min(Date.parse(start.time), Date.parse(calls[0].time)), total }];
  for (const { time, amount } of calls) {
    total += amount;
    points.push({ time: Date.parse(time), total });
  }
  return points;
}
