import type { JournalEntry } from './journal.ts';
import type { Project } from './project.ts';
import { addUsage, dayOf, NO_USAGE, type Usage } from './usage.ts';

export interface CostReport {
  total: Usage;
  /** Of the present plan. A task's judges count towards it. */
  by_task: ({ task_id: number; title: string } & Usage)[];
  by_model: ({ model: string } & Usage)[];
  by_day: ({ day: string } & Usage)[];
}

/** Every call in the journal, of workers and of the supervisor alike, and those that are still under way. */
export function costReport(project: Project, entries: readonly JournalEntry[]): CostReport {
  const ended = entries.flatMap((entry) => {
    if (entry.type !== 'step.ended' && entry.type !== 'supervisor.replied') return [];
    return { ...entry, provider: entry.type === 'step.ended' ? entry.worker : entry.provider };
  });
  const underWay = [
    ...project.progress.flatMap(({ attempt }) =>
      attempt?.spent ? { ...attempt.spent, provider: attempt.worker } : [],
    ),
    ...(project.requests ?? []),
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
    by_task: project.plan.tasks
      .filter((task) => task.steps.length > 0)
      .map(({ id, title, usage }) => ({ task_id: id, title, ...usage })),
    by_model: sumsBy('model').map(([model, usage]) => ({ model, ...usage })),
    by_day: sumsBy('day').map(([day, usage]) => ({ day, ...usage })),
  };
}
