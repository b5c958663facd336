import { CloopError } from '../../../../state/model/common/errors.ts';
import type { Proposal } from '../../../../state/model/plan/changes.ts';
import { previewOf } from '../../../../state/model/plan/edit-effects.ts';
import type { Project } from '../../../../state/model/project.ts';
import type { AnswerDialog } from '../../dialog.ts';
import { clamp, type Rect } from '../../draw/geometry.ts';
import { memo } from '../../draw/memo.ts';
import { clickable, join, paragraphs, prose, type Row, seg, space } from '../../draw/row.ts';
import type { Panel } from '../../draw/scene.ts';
import { STYLE } from '../../draw/style.ts';
import type { Model } from '../../state.ts';
import { describeEffects, planDiffRows } from '../plan-diff.ts';
import { scoreRows } from '../scores.ts';
import { section } from '../tabs/tab.ts';
import { dialogBox, dialogWidth } from './box.ts';

const answerRows = memo(
  ({ text, failed, changed, offer, scores = [] }: AnswerDialog, project: Project, width: number) =>
    paragraphs(
      text ? prose(text, width, failed ? STYLE.bad : STYLE.plain) : [],
      changed ? section('Changed in the plan', planDiffRows(changed, width, true)) : [],
      offer ? offerRows(offer, project, width) : [],
      ...scores.map((score) => scoreRows(score, width)),
    ),
);

export function answerPanel({ view }: Model, dialog: AnswerDialog, body: Rect): Panel {
  const width = dialogWidth(body);
  const buttons = dialog.choices.map(({ key, label }, index) =>
    clickable([seg(key ?? '', STYLE.heading), seg(`  ${label}`)], { kind: 'item', index }),
  );
  const below = buttons.length > 0 ? [[], join(buttons, space(5))] : [];
  const text = answerRows(dialog, view.project, width);
  const shown = Math.min(text.length, body.height - 2 - below.length);
  const top = clamp(dialog.top, 0, text.length - shown);
  const rows = [...text.slice(top, top + shown), ...below];
  return dialogBox(body, { title: dialog.title, width, rows, scroll: { top, shown, total: text.length } });
}

/** Previews the offer against the current plan, because a run may have changed it while the supervisor was drafting. */
function offerRows(offer: Proposal, project: Project, width: number): Row[] {
  try {
    const { diff, ...effects } = previewOf(project, { type: 'plan.change', ...offer });
    const warning = describeEffects(effects);
    return paragraphs(
      warning ? prose(warning, width, STYLE.warning) : [],
      section('If you apply it', planDiffRows(diff, width, true)),
    );
  } catch (error) {
    if (!(error instanceof CloopError)) throw error;
    return prose(`It no longer fits the plan. ${error.message}`, width, STYLE.bad);
  }
}
