/** Wording and time formats shared by the screens. */
import type { LaneView, View } from '../machine/protocol.ts';
import { formatDuration, oneLine, plural } from '../state/model/common/text.ts';
import type { Proof } from '../state/model/proof/evidence.ts';

export const MEANINGS: Record<Proof, string> = {
  verified: 'Something that fails without its change passes with it.',
  reviewed: 'Only a judge vouches for it.',
  unverified: 'No check shows that it did what was asked.',
  stale: 'It was edited since it was proven, or its checks now fail.',
};

export const STAGES: Record<LaneView['stage'], string> = {
  prepare: 'preparing',
  work: 'running',
  verify: 'checking',
  land: 'landing',
  stopping: 'stopping',
};

/** Up to this many workers, the user can see how many are busy without being given a count. */
const FEW_WORKERS = 8;

/** For example `3 workers`, or `40 of 64 workers` when many are allowed and some are idle. */
export function workersAtOnce({ run, max_parallel }: View): string {
  const busy = new Set(run?.lanes.map(({ task_id }) => task_id)).size;
  const part = run && max_parallel > FEW_WORKERS && busy < max_parallel ? `${busy} of ` : '';
  return `${part}${plural(max_parallel, 'worker')}`;
}

/** Formats a duration, rounded down to whole seconds. */
export function clock(ms: number): string {
  return ms < 1000 ? '0s' : formatDuration(ms - (ms % 1000));
}

export function elapsed(since: string, now: number): string {
  return clock(now - Date.parse(since));
}

export function timeOfDay(time: string | number): string {
  return new Date(time).toTimeString().slice(0, 8);
}

/** Formats a time in the user's time zone, such as `2027-01-05 16:00`. */
export function dayAndTime(time: string): string {
  const date = new Date(time);
  const [month, day] = [date.getMonth() + 1, date.getDate()].map((part) => String(part).padStart(2, '0'));
  return `${date.getFullYear()}-${month}-${day} ${timeOfDay(time).slice(0, 5)}`;
}

/** Names an attempt by its number within the task, if known, and by the flag that selects it in `cloop log`. */
export function attemptLabel(step: number, attempt?: number): string {
  return `Attempt ${attempt === undefined ? '' : `${attempt} `}(--step ${step})`;
}

export function capitalised(word: string): string {
  return word.charAt(0).toUpperCase() + word.slice(1);
}

/** Strips the closing `…: cloop run` sentence from a run's end message. A screen offers a key or a button instead. */
export function withoutCommand(message: string): string {
  return oneLine(message).replace(/(?<=[.!?]) [^.!?]*: cloop run$/, '');
}
