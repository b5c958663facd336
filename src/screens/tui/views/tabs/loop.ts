/** The Loop tab of supervisor mode: the latest iteration, the blockers, the next steps and the earlier iterations. */

import { oneLine } from '../../../../state/model/common/text.ts';
import { findTask } from '../../../../state/model/project.ts';
import type { Outcome } from '../../../../state/model/run/iterations.ts';
import { outcomeOf } from '../../../../state/model/run/iterations.ts';
import type { Iteration, Loop } from '../../../../state/model/run/loop.ts';
import { clickable, hanging, paragraphs, type Row, seg, space, spread } from '../../draw/row.ts';
import { STYLE } from '../../draw/style.ts';
import { isDeciding, lanesOfTask } from '../../selectors.ts';
import type { Model } from '../../state.ts';
import { type Badge, taskBadge } from '../badges.ts';
import { note, type Page, section } from './tab.ts';

/** Longer text is cut. The full text is in the task's details or the Log tab. */
const MAX_TEXT_LENGTH = 400;

const OUTCOMES: Record<Outcome['status'], Badge> = {
  open: { glyph: '●', word: 'under way', style: STYLE.accent },
  succeeded: { glyph: '✓', word: 'succeeded', style: STYLE.good },
  failed: { glyph: '✗', word: 'failed', style: STYLE.bad },
  dropped: { glyph: '-', word: 'dropped', style: STYLE.muted },
};

export function loopPage(model: Model, { log, blockers, next_steps }: Loop, width: number): Page {
  const deciding = isDeciding(model.view, model.now);
  if (log.length === 0 && !deciding) return note('The supervisor has taken no action yet.', width);
  const [latest = [], ...earlier] = log.toReversed().map((iteration) => iterationRows(model, iteration, width));
  const list = (mark: string, style: string, items: string[]): Row[] =>
    items.flatMap((text) => hanging([seg(mark, style)], text, width));
  return {
    body: paragraphs(
      deciding ? [[seg('● ', STYLE.accent), seg('The supervisor is choosing its next action…')]] : [],
      latest,
      section('Blockers', list('! ', STYLE.warning, blockers)),
      section('Next steps', list('• ', STYLE.muted, next_steps)),
      section('Earlier', paragraphs(...earlier)),
    ),
  };
}

function iterationRows(model: Model, iteration: Iteration, width: number): Row[] {
  const { number, action, phase, subject, reasoning, task_id, question_id } = iteration;
  const { project } = model.view;
  const { status, output } = outcomeOf(project, iteration);
  const task = findTask(project, task_id ?? 0);
  const asks = status === 'open' && question_id !== null && { glyph: '?', word: 'asks', style: STYLE.attention };
  const { glyph, word, style } = task ? taskBadge(model, task) : asks || OUTCOMES[status];
  const title = spread(
    [
      seg(`${glyph} `, style),
      seg(`${number} ${action.replace('_', ' ')}`, STYLE.strong),
      seg(` · ${phase}`, STYLE.muted),
    ],
    [seg(task ? `#${task.id} ` : '', STYLE.muted), seg(word, style)],
    width,
  );
  const line = (lead: string, text: string | undefined, tone: string): Row[] =>
    text?.trim() ? hanging([space(2), seg(lead, STYLE.muted)], oneLine(text, MAX_TEXT_LENGTH), width, tone) : [];
  return [
    task ? clickable(title, { kind: 'task', id: task.id }) : title,
    ...line('', subject, STYLE.plain),
    ...line('Why: ', reasoning, STYLE.muted),
    ...line(
      '→ ',
      output || lanesOfTask(model.view, task?.id)[0]?.activity,
      status === 'failed' ? STYLE.bad : STYLE.plain,
    ),
  ];
}
