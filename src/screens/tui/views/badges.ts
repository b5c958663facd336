/** A glyph, a word and a style for every state, so that no state is shown by colour alone. */

import type { LaneView } from '../../../machine/protocol.ts';
import type { Verdict } from '../../../state/model/plan/check.ts';
import type { Task } from '../../../state/model/plan/task.ts';
import { formatCost, type Usage } from '../../../state/model/run/usage.ts';
import type { Tone } from '../../../state/model/views/narrate.ts';
import type { DisplayStatus } from '../../../state/model/views/status.ts';
import { STAGES } from '../../words.ts';
import { STYLE } from '../draw/style.ts';
import { lanesOfTask, taskStatesOf } from '../selectors.ts';
import type { Model } from '../state.ts';

export interface Badge {
  glyph: string;
  word: string;
  style: string;
}

export const TONES: Record<Tone, string> = {
  plain: STYLE.plain,
  quiet: STYLE.muted,
  good: STYLE.good,
  warning: STYLE.warning,
  bad: STYLE.bad,
};

const STATUS_BADGES: Record<DisplayStatus, [glyph: string, style: string]> = {
  ready: ['○', STYLE.muted],
  waiting: ['·', STYLE.muted],
  blocked: ['!', STYLE.warning],
  asks: ['?', STYLE.attention],
  running: ['●', STYLE.accent],
  undelivered: ['✓', STYLE.attention],
  done: ['✓', STYLE.good],
  skipped: ['-', STYLE.muted],
  failed: ['✗', STYLE.bad],
  timed_out: ['✗', STYLE.bad],
};

export const VERDICTS: Record<Verdict['status'], Badge> = {
  passed: { glyph: '✓', word: 'green', style: STYLE.good },
  failed: { glyph: '✗', word: 'red', style: STYLE.bad },
  could_not_run: { glyph: '!', word: 'could not run', style: STYLE.warning },
};

/** The kinds of task that do not change the project, and so have nothing to prove. */
export const KINDS = {
  evaluate: { doing: 'evaluating', meaning: 'An evaluation: it reads and reports, and may change nothing.' },
  tool: { doing: 'making a tool', meaning: 'It writes a tool for the supervisor, which you approve before it runs.' },
};

export function taskBadge({ view }: Model, task: Task): Badge {
  const { display, word } = taskStatesOf(view.project).get(task.id) ?? { display: 'ready', word: task.status };
  const lanes = display === 'running' ? lanesOfTask(view, task.id) : [];
  const lane = lanes.find((each) => each.needs_you) ?? lanes[0];
  if (lane?.stage === 'work' && !lane.needs_you && task.kind !== 'build')
    return { ...laneBadge(lane), word: KINDS[task.kind].doing };
  if (lane) return lanes.length > 1 && !lane.needs_you ? { ...laneBadge(lane), word: 'racing' } : laneBadge(lane);
  const [glyph, style] = STATUS_BADGES[display];
  const doubtful = display === 'done' && (task.proof === 'unverified' || task.proof === 'stale');
  return { glyph, word, style: doubtful ? STYLE.warning : style };
}

export function laneBadge({ needs_you, stage }: LaneView): Badge {
  const [glyph, style] = STATUS_BADGES[needs_you ? 'asks' : 'running'];
  return { glyph, word: needs_you ? 'needs you' : STAGES[stage], style };
}

/** The cost, or an empty string if no price is known. For places too small to explain an unknown price. */
export function knownCost(usage: Usage): string {
  return usage.cost_usd > 0 ? formatCost(usage) : '';
}
