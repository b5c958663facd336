import { formatDuration } from '../../../../state/model/common/text.ts';
import type { Task } from '../../../../state/model/plan/task.ts';
import type { Attempt } from '../../../../state/model/run/journal.ts';
import { attemptLabel, timeOfDay } from '../../../words.ts';
import { memo } from '../../draw/memo.ts';
import { hanging, paragraphs, prose, type Row, seg } from '../../draw/row.ts';
import { STYLE } from '../../draw/style.ts';
import { type Badge, knownCost } from '../badges.ts';
import { quoted } from './proof.ts';
import { attemptsTab, notRunYet } from './tab.ts';

/** How many lines of output an attempt shows. The rest is in the Proof tab and the terminal. */
const LAST_LINES = 6;
/** How many lines of the worker's own output to show when a failed check's output follows. */
const CLAIM_LINES = 2;

const OUTCOMES: Record<NonNullable<Attempt['ended']>['outcome'], Badge> = {
  claimed: { glyph: '○', word: 'claimed done', style: STYLE.plain },
  failed: { glyph: '✗', word: 'failed', style: STYLE.bad },
  question: { glyph: '?', word: 'asked', style: STYLE.attention },
  timed_out: { glyph: '✗', word: 'timed out', style: STYLE.bad },
  refused: { glyph: '!', word: 'could not work', style: STYLE.warning },
  stopped: { glyph: '-', word: 'stopped', style: STYLE.warning },
};

export const attempts = attemptsTab((model, task, all, width) => {
  if (all.length === 0) return notRunYet(model, task, 'attempts', width);
  return { body: paragraphs(...all.toReversed().map((attempt) => attemptRows(task, attempt, width))) };
});

function attemptRows(task: Task, attempt: Attempt, width: number): Row[] {
  const { ended, setback } = attempt;
  const { glyph, word, style } = attemptBadge(task, attempt);
  const facts = ended
    ? [ended.worker, timeOfDay(ended.time), formatDuration(ended.duration_ms), knownCost(ended.usage)]
    : [];
  return [
    [
      seg(`${glyph} `, style),
      seg(`${labelOf(task, attempt)} `, STYLE.strong),
      seg(word, style),
      ...facts.filter(Boolean).map((fact) => seg(` · ${fact}`, STYLE.muted)),
    ],
    ...lastLines(ended?.output, setback?.output ? CLAIM_LINES : LAST_LINES, width),
    ...(setback ? prose(setback.reason, width, STYLE.bad) : []),
    ...(setback?.command && !setback.reason.includes(setback.command)
      ? hanging([seg('$ ', STYLE.muted)], setback.command, width)
      : []),
    ...lastLines(setback?.output, LAST_LINES, width),
  ];
}

/** The journal numbers an attempt at its end. A running one is the task's next, except in a race, whose lanes count apart. */
function labelOf({ status, race, attempts }: Task, { step, ended }: Attempt): string {
  const running = status === 'in_progress' && race.length === 0 ? attempts + 1 : undefined;
  return attemptLabel(step, ended?.attempt ?? running);
}

function lastLines(output: string | null | undefined, lines: number, width: number): Row[] {
  return output?.trim() ? quoted(output.trim().split('\n').slice(-lines).join('\n'), width) : [];
}

function attemptBadge(task: Task, { step, ended, setback }: Attempt): Badge {
  if (!ended)
    return task.status === 'in_progress' ? { glyph: '●', word: 'running', style: STYLE.accent } : OUTCOMES.stopped;
  if (step === task.proof_step) return { glyph: '✓', word: 'done', style: STYLE.good };
  return setback && ended.outcome === 'claimed'
    ? { glyph: '✗', word: 'claimed done, but was not', style: STYLE.bad }
    : OUTCOMES[ended.outcome];
}

const promptRows = memo((text: string, width: number) => prose(text, width));

export const prompt = attemptsTab((model, task, all, width) => {
  const last = all.at(-1);
  if (!last) return notRunYet(model, task, 'prompt', width);
  return {
    head: [[seg(`${labelOf(task, last)}, as given to the worker`, STYLE.muted)]],
    body: promptRows(last.prompt, width),
  };
});
