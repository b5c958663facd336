/** An icon, a word and a tone for every state, so that none is shown by colour alone. */

import type { LaneView } from '../../machine/protocol.ts';
import type { Task } from '../../state/model/plan/task.ts';
import type { Project } from '../../state/model/project.ts';
import type { JournalEntry } from '../../state/model/run/journal.ts';
import { type Narration, narrate, type Tone } from '../../state/model/views/narrate.ts';
import { STAGES } from '../words.ts';
import type { AppContext } from './app-context.ts';

export type Mark = 'ready' | 'waiting' | 'running' | 'asks' | 'done' | 'skipped' | 'failed' | 'blocked';

export interface Look {
  mark: Mark;
  word: string;
  tone: Tone | 'accent';
}

const STATUS_LOOKS: Record<string, Omit<Look, 'word'>> = {
  ready: { mark: 'ready', tone: 'quiet' },
  blocked: { mark: 'blocked', tone: 'warning' },
  asks: { mark: 'asks', tone: 'warning' },
  running: { mark: 'running', tone: 'accent' },
  undelivered: { mark: 'done', tone: 'warning' },
  done: { mark: 'done', tone: 'good' },
  skipped: { mark: 'skipped', tone: 'quiet' },
  failed: { mark: 'failed', tone: 'bad' },
  timed_out: { mark: 'failed', tone: 'bad' },
};

const STATUS_TONES: Record<string, Look['tone']> = {
  running: 'accent',
  paused: 'warning',
  complete: 'good',
  failed: 'bad',
};

export function lookOfStatus(status: Project['status']): Pick<Look, 'word' | 'tone'> {
  return { word: status === 'initialized' ? 'not started' : status, tone: STATUS_TONES[status] ?? 'quiet' };
}

export function laneOf({ view }: Pick<AppContext, 'view'>, { id }: Task): LaneView | undefined {
  const lanes = view.run?.lanes.filter(({ task_id }) => task_id === id);
  return lanes?.find(({ needs_you }) => needs_you) ?? lanes?.[0];
}

export function lookOfTask(app: Pick<AppContext, 'view' | 'states'>, task: Task): Look {
  const { display, word } = app.states.get(task.id) ?? { display: 'ready', word: task.status };
  const lane = display === 'running' && laneOf(app, task);
  if (lane) return lookOfLane(lane);
  if (display === 'done' && (task.proof === 'unverified' || task.proof === 'stale')) {
    return { mark: 'done', word, tone: 'warning' };
  }
  return { mark: 'waiting', tone: 'quiet', ...STATUS_LOOKS[display], word };
}

export function lookOfLane({ needs_you, stage }: LaneView): Look {
  if (needs_you) return { mark: 'asks', word: 'needs you', tone: 'warning' };
  return { mark: 'running', word: STAGES[stage], tone: 'accent' };
}

/** Null for an entry of a kind that this page does not know. */
export function narration(entry: JournalEntry): Narration | null {
  try {
    return narrate(entry);
  } catch {
    return null;
  }
}
