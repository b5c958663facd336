import type { Project } from '../project.ts';
import type { JournalEntry } from '../run/journal.ts';
import { addUsage, dayOf, NO_USAGE, tokensOf, type Usage } from '../run/usage.ts';

export interface CostReport {
  total: Usage;
  /** Of the present plan, or with `all` of every goal. A task's judges count towards it. */
  by_task: ({ task_id: number; title: string; goal?: string } & Usage)[];
  /** Oldest first, and the present one last. */
  by_goal: ({ goal: string } & Usage)[];
  by_model: ({ model: string } & Usage)[];
  by_day: ({ day: string } & Usage)[];
}

/** Every call in the journal, of workers and of the supervisor alike, and those that are still under way. */
export function costReport(
  project: Project,
  entries: readonly JournalEntry[],
  { earlier = [], all }: { earlier?: readonly Project[]; all?: boolean } = {},
): CostReport {
  const ended = entries.flatMap((entry) => {
    if (entry.type !== 'step.ended' && entry.type !== 'supervisor.replied') return [];
    return { ...entry, provider: entry.type === 'step.ended' ? entry.worker : entry.provider };
  });
  const underWay = [
    ...project.progress.flatMap(({ attempt }) =>
      attempt?.spent ? { ...attempt.spent, provider: attempt.worker } : [],
    ),
    ...(project.requests ?? []).filter(({ usage }) => tokensOf(usage) > 0),
  ].map((call) => ({ ...call, time: project.updated_at }));
  const calls = [...ended, ...underWay].map(({ usage, provider, model, time }) => ({
    usage,
    model: model ? `${provider} ${model}` : provider,
    day: dayOf(new Date(time)),
  }));
  const sumsBy = (key: 'model' | 'day'): [string, Usage][] => {
    const sums = new Map<string, Usage>();
    for (const call of calls) sums.set(call[key], addUsage(sums.get(call[key]) ?? NO_USAGE, call.usage));
    return [...sums];
  };
  return {
    total: calls.reduce((sum, { usage }) => addUsage(sum, usage), NO_USAGE),
    by_goal: [...earlier, project].map(({ goal, totals }) => ({ goal, ...totals.usage })),
    by_task: [...(all ? earlier : []), project].flatMap(({ goal, plan }) =>
      plan.tasks.flatMap(({ id, title, usage, steps }) =>
        steps.length > 0 ? { task_id: id, title, ...(all && { goal }), ...usage } : [],
      ),
    ),
    by_model: sumsBy('model').map(([model, usage]) => ({ model, ...usage })),
    by_day: sumsBy('day').map(([day, usage]) => ({ day, ...usage })),
  };
}
