import { createLogUpdate } from 'log-update';
import type { LaneView, View } from '../../machine/protocol.ts';
import { formatDuration, oneLine } from '../../state/model/common/text.ts';
import { findTask } from '../../state/model/project.ts';
import { outageLines } from '../../state/model/run/outage.ts';
import { formatCost } from '../../state/model/run/usage.ts';
import { tally } from '../../state/model/views/status.ts';
import { paintNotes } from './output.ts';

const STAGES = { prepare: 'preparing', work: 'working', verify: 'checking', land: 'landing', stopping: 'stopping' };

/** A status block that is redrawn below the printed log lines. Without a terminal, only the log lines are printed. */
export class LiveProgress {
  readonly #draw = createLogUpdate(process.stderr, { showCursor: true });
  readonly #animated: boolean;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly view: () => View,
    plain: boolean,
  ) {
    this.#animated = !plain && Boolean(process.stderr.isTTY) && process.env.TERM !== 'dumb';
  }

  say(line: string): void {
    if (this.#timer) this.#draw.clear();
    process.stderr.write(`${line}\n`);
    this.#refresh();
  }

  show(): void {
    if (this.#animated) this.#timer ??= setInterval(() => this.#refresh(), 1000).unref();
    this.#refresh();
  }

  hide(): void {
    if (this.#timer) this.#draw.clear();
    clearInterval(this.#timer);
    this.#timer = undefined;
  }

  #refresh(): void {
    const { columns, rows } = process.stderr;
    if (this.#timer) this.#draw(progressLines(this.view(), Date.now(), columns || 80, rows || 24).join('\n'));
  }
}

/** The status block. It takes at most half the terminal's height, so the log above it stays readable. */
export function progressLines({ project, run }: View, now: number, width: number, height: number): string[] {
  if (!run) return [];
  const since = (time: string): string => formatDuration(Math.max(1000, now - Date.parse(time)));
  const { tasks } = project.plan;
  const room = Math.max(1, Math.floor(height / 2) - 1);
  const outages = outageLines(project, now).slice(0, room - 1);
  const [shown, hidden] = splitLanes(run.lanes, room - outages.length);
  const lanes = shown.map((lane) => {
    const doing = lane.needs_you
      ? 'needs you: open cloop tui'
      : lane.activity || findTask(project, lane.task_id)?.title;
    return `#${lane.task_id} ${STAGES[lane.stage]} ${since(lane.started_at)}: ${doing ?? ''}`;
  });
  const state = run.state === 'running' ? project.phase : 'pausing';
  const done = tasks.length > 0 ? `, ${tally(tasks).done}/${tasks.length} done` : '';
  const total = `${state}${done}, ${since(run.started_at)}, ${formatCost(project.totals.usage)}. Ctrl+C pauses.`;
  return [
    ...[...lanes, ...(hidden.length > 0 ? [countsOf(hidden)] : []), ...outages].map((line) => oneLine(line, width - 1)),
    paintNotes.quiet(oneLine(total, width - 1)),
  ];
}

/** Splits lanes into those with a line each and those counted on one last line. Lanes that need the user come first. */
function splitLanes(lanes: LaneView[], room: number): [shown: LaneView[], hidden: LaneView[]] {
  if (lanes.length <= room) return [lanes, []];
  const ranked = lanes.toSorted((a, b) => Number(b.needs_you) - Number(a.needs_you));
  return [ranked.slice(0, room - 1), ranked.slice(room - 1)];
}

function countsOf(lanes: LaneView[]): string {
  const words = lanes.map(({ needs_you, stage }) => (needs_you ? 'waiting for you' : STAGES[stage]));
  const counts = [...new Set(words)].map((word) => `${words.filter((each) => each === word).length} ${word}`);
  return `and ${lanes.length} more: ${counts.join(', ')}`;
}
