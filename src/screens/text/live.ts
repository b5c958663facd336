import { createLogUpdate } from 'log-update';
import type { View } from '../../machine/protocol.ts';
import { outageLines } from '../../state/model/outage.ts';
import { findTask } from '../../state/model/project.ts';
import { tally } from '../../state/model/status.ts';
import { formatDuration, oneLine } from '../../state/model/text.ts';
import { formatCost } from '../../state/model/usage.ts';
import { paintNotes } from './output.ts';

const STAGES = { prepare: 'preparing', work: 'working', verify: 'checking', land: 'landing', stopping: 'stopping' };

/** What is happening now, kept under the lines that tell what has happened. Without a terminal, only those lines. */
export class LiveProgress {
  readonly #draw = createLogUpdate(process.stderr, { showCursor: true });
  readonly #animated: boolean;
  #clock: NodeJS.Timeout | undefined;

  constructor(
    private readonly view: () => View,
    plain: boolean,
  ) {
    this.#animated = !plain && Boolean(process.stderr.isTTY) && process.env.TERM !== 'dumb';
  }

  say(line: string): void {
    if (this.#clock) this.#draw.clear();
    process.stderr.write(`${line}\n`);
    this.#refresh();
  }

  show(): void {
    if (this.#animated) this.#clock ??= setInterval(() => this.#refresh(), 1000).unref();
    this.#refresh();
  }

  hide(): void {
    if (this.#clock) this.#draw.clear();
    clearInterval(this.#clock);
    this.#clock = undefined;
  }

  #refresh(): void {
    if (this.#clock) this.#draw(progressLines(this.view(), Date.now(), process.stderr.columns || 80).join('\n'));
  }
}

function progressLines({ project, run }: View, now: number, width: number): string[] {
  if (!run) return [];
  const since = (time: string): string => formatDuration(Math.max(1000, now - Date.parse(time)));
  const { tasks } = project.plan;
  const lanes = run.lanes.map((lane) => {
    const doing = lane.needs_you
      ? 'needs you: open cloop tui'
      : lane.activity || findTask(project, lane.task_id)?.title;
    return `#${lane.task_id} ${STAGES[lane.stage]} ${since(lane.started_at)}: ${doing ?? ''}`;
  });
  const state = run.state === 'running' ? project.phase : 'pausing';
  const done = tasks.length > 0 ? `, ${tally(tasks).done}/${tasks.length} done` : '';
  const total = `${state}${done}, ${since(run.started_at)}, ${formatCost(project.totals.usage)}. Ctrl+C pauses.`;
  return [
    ...[...lanes, ...outageLines(project, now)].map((line) => oneLine(line, width - 1)),
    paintNotes.quiet(oneLine(total, width - 1)),
  ];
}
