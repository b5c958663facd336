import type { JournalEntry } from './journal.ts';
import { formatDuration } from './text.ts';

/** A finished attempt, as scripts see it. */
export interface LoggedStep {
  step: number;
  task_id: number;
  task: string;
  attempt: number;
  worker: string;
  outcome: Extract<JournalEntry, { type: 'step.ended' }>['outcome'];
  output: string;
  exit_code: number | null;
  /** Such as `1m42s`. */
  duration: string;
  duration_ms: number;
  time: string;
  input_tokens: number;
  output_tokens: number;
}

export function stepsIn(entries: readonly JournalEntry[]): LoggedStep[] {
  return entries
    .filter((entry) => entry.type === 'step.ended')
    .map(({ step, task_id, title, attempt, worker, outcome, output, exit_code, duration_ms, time, usage }) => ({
      ...{ step, task_id, task: title, attempt, worker, outcome, output, exit_code },
      ...{ duration: formatDuration(duration_ms), duration_ms, time },
      input_tokens: usage.input_tokens,
      output_tokens: usage.output_tokens,
    }))
    .sort((a, b) => a.step - b.step);
}
