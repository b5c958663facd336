/** The lines above the status line for slow operations: a provider's limit, a model call and a shell's set-up. */

import { formatDuration } from '../../../state/model/common/text.ts';
import { msLeft, outageLines } from '../../../state/model/run/outage.ts';
import { capitalised, elapsed } from '../../words.ts';
import { clickable, type Row, seg, spread } from '../draw/row.ts';
import { STYLE } from '../draw/style.ts';
import type { MainAction } from '../keys/table.ts';
import { pendingCalls } from '../selectors.ts';
import type { Model } from '../state.ts';

/** With more providers than this, all countdowns share one line. */
const MAX_OUTAGE_LINES = 2;

export function isWaiting(model: Model): boolean {
  const { ui, view, now } = model;
  return (
    ui.modelCall !== null ||
    ui.preparing !== null ||
    pendingCalls(model).length > 0 ||
    outageLines(view.project, now).length > 0
  );
}

export function waitRows(model: Model): Row[] {
  const { ui, now, keymap, size } = model;
  const line = (left: Row, right: Row): Row => spread(left, right, size.width - 2);
  const hint = (id: MainAction, word: string): Row =>
    clickable([seg(keymap.label(id), STYLE.heading), seg(` ${word}`)], { kind: 'action', id });
  const rows = countdowns(model).map((text, index) =>
    line([seg(`! ${text}`, STYLE.warning)], index === 0 ? hint('run.providers', 'try now') : []),
  );
  const underWay = (doing: string, since: string): Row => [
    seg('● ', STYLE.accent),
    seg(`${capitalised(doing)}… `),
    seg(elapsed(since, now), STYLE.muted),
  ];
  if (ui.preparing)
    rows.push(line(underWay(`setting up a copy of #${ui.preparing.task_id}'s change`, ui.preparing.since), []));
  if (ui.modelCall) {
    rows.push(line(underWay(ui.modelCall.doing, ui.modelCall.since), hint('plan.cancel', 'cancel')));
  } else if (ui.answer && !ui.dialogs.includes(ui.answer)) {
    rows.push(line([seg(`? ${ui.answer.title}`, STYLE.attention)], hint('plan.answer', 'read')));
  }
  return rows;
}

function countdowns({ view: { project }, now }: Model): string[] {
  const lines = outageLines(project, now);
  if (lines.length <= MAX_OUTAGE_LINES) return lines;
  const waits = Object.entries(project.outages).filter(([, outage]) => msLeft(outage, now) > 0);
  const each = waits.map(([name, outage]) => `${name} ${formatDuration(Math.max(1000, msLeft(outage, now)))}`);
  return [`Next tries: ${each.join(' · ')}`];
}
