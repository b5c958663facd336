/** The status line above the footer: the latest message, or else the current state and the key to press next. */

import { oneLine, plural } from '../../../state/model/common/text.ts';
import { isOpen } from '../../../state/model/plan/task.ts';
import { narrate, type Tone } from '../../../state/model/views/narrate.ts';
import { currentEnd } from '../../../state/model/views/status.ts';
import { withoutCommand } from '../../words.ts';
import type { FindDialog } from '../dialog.ts';
import { drawField } from '../draw/field.ts';
import type { Rect } from '../draw/geometry.ts';
import { clickable, prose, type Row, rowWidth, seg, spread } from '../draw/row.ts';
import type { Panel } from '../draw/scene.ts';
import { STYLE } from '../draw/style.ts';
import { widthOf } from '../draw/width.ts';
import { isAnswered, laneInPane } from '../selectors.ts';
import type { Message, Model } from '../state.ts';
import { TONES } from './badges.ts';
import { alertsElsewhere, alertsOf } from './inbox.ts';
import type { Layout } from './layout.ts';
import { titleOf } from './panes.ts';

const READING_MS = 4000;

export function statusPanel(model: Model, layout: Layout): Panel {
  const { message, dialogs } = model.ui;
  const dialog = dialogs.at(-1);
  if (dialog?.kind === 'find') return findPanel(dialog, layout.status);
  if (message && !isExpired(message, model)) return messagePanel(message.text, message.tone, layout);
  const width = layout.status.width - 2;
  const elsewhere = layout.inbox ? [] : otherProjectsRow(model);
  const room = width - (elsewhere.length > 0 ? rowWidth(elsewhere) + 1 : 0);
  const rows = dialog ? [] : [spread(stateRow(model, layout, room), elsewhere, width)];
  return { rect: layout.status, padded: true, rows };
}

function otherProjectsRow(model: Model): Row {
  const [name, ...more] = new Set(alertsElsewhere(model).map(({ project }) => project.name));
  if (!name) return [];
  const text = more.length > 0 ? `${more.length + 1} projects need you` : `${oneLine(name, 14)} needs you`;
  return clickable([seg(` ${text}`, STYLE.attention)], { kind: 'action', id: 'run.inbox' });
}

/** A message expires once there is a newer event and it has had time to be read. One that is not plain gets longer. */
function isExpired({ at, tone }: Message, { journal, now }: Model): boolean {
  const latestEvent = journal.at(-1);
  return (
    latestEvent !== undefined && Date.parse(latestEvent.time) > at && now - at > READING_MS * (tone === 'plain' ? 1 : 3)
  );
}

function findPanel({ label, field }: FindDialog, rect: Rect): Panel {
  const lead = `${label}: `;
  const { rows, cursor } = drawField(field, rect.width - 2 - lead.length, 1);
  return {
    rect,
    padded: true,
    rows: [[seg(lead, STYLE.heading), ...rows.flat()]],
    cursor: { x: lead.length + cursor.x, y: 0 },
  };
}

/** A message too long for the line grows upwards in a frame instead of being clipped. */
function messagePanel(text: string, tone: Tone, { status, body }: Layout): Panel {
  if (!text.includes('\n') && widthOf(text) <= status.width - 2) {
    return { rect: status, padded: true, rows: [[seg(text, TONES[tone])]] };
  }
  const rows = prose(text, status.width - 4, TONES[tone]).slice(0, body.height - 1);
  const rect = { ...status, y: status.y - rows.length - 1, height: rows.length + 2 };
  return { rect, frame: { tone: 'idle', title: [] }, padded: true, rows };
}

function stateRow(model: Model, layout: Layout, width: number): Row {
  const { ui, view, keymap } = model;
  const [alert, ...more] = alertsOf(model);
  if (ui.leaving) return [seg('Stopping the run, then leaving…', STYLE.warning)];
  if (model.link === 'lost')
    return [seg(`The host has stopped. Press ${keymap.label('run.toggle')} to resume.`, STYLE.bad)];
  if (ui.search && !ui.typing) {
    const { text, matches, current } = ui.search;
    return [seg(`/${text}`, STYLE.accent), seg(`  match ${current + 1} of ${matches.length}`, STYLE.muted)];
  }
  if (layout.welcome) return [];
  if (alert && !layout.inbox && alert.id !== ui.typing && !ui.reviewToResume) {
    const others = more.length > 0 ? [seg(`+${more.length} waiting`, STYLE.attention)] : [];
    return spread([seg(`${alert.who}: `, STYLE.attention), seg(alert.text)], others, width);
  }
  if (ui.typing && laneInPane(view, ui.typing)?.held)
    return [
      seg(
        `The worker has finished. Press ${keymap.label('typing.leave')} to have its work checked, or type on.`,
        STYLE.attention,
      ),
    ];
  if (ui.typing && layout.current) return [seg(`Typing to ${titleOf(model, layout.current)}`, STYLE.accent)];
  if (ui.starting && !view.run) return [seg('Starting…', STYLE.muted)];
  if (view.run?.state === 'stopping') return [seg('Stopping the workers…', STYLE.warning)];
  if (view.run?.state === 'draining') return [seg('Pausing once the running tasks finish.', STYLE.warning)];
  return view.run ? latestEventRow(model) : idleRow(model);
}

function latestEventRow({ journal }: Model): Row {
  const entry = journal.at(-1);
  if (!entry) return [];
  const { text, tone } = narrate(entry);
  return [seg(text, tone === 'plain' ? STYLE.muted : TONES[tone])];
}

function idleRow({ view, keymap }: Model): Row {
  const { plan, status, totals } = view.project;
  const last_end = currentEnd(view.project);
  const start = keymap.label('run.toggle');
  if (view.project.beside && last_end?.once_landed?.kind === 'complete')
    return [
      seg('Its work is ready. ', STYLE.good),
      seg(`Press ${keymap.label('run.land')} to land it on your branch.`),
    ];
  if (status === 'complete' && view.project.queue?.length)
    return [seg('The goal is complete. ', STYLE.good), seg(`Press ${start} for the queued one.`)];
  if (status === 'complete') {
    return [
      seg(isAnswered(view.project) ? 'Nothing needed changing. ' : 'The run is complete. ', STYLE.good),
      seg(`Press ${keymap.label('run.goal')} for the next goal.`),
    ];
  }
  if (last_end && last_end.kind !== 'planned') {
    const ended = seg(withoutCommand(last_end.message), last_end.kind === 'failed' ? STYLE.bad : STYLE.warning);
    return last_end.kind === 'paused' ? [ended, seg(` Press ${start} to resume.`)] : [ended];
  }
  const open = plan.tasks.filter(isOpen).length;
  if (plan.tasks.length === 0) return [];
  if (open === 0) return [seg(`No task is left to do. Press ${start} to run the final checks.`)];
  const advice = totals.steps === 0 ? `Look the plan over, then press ${start} to start.` : `Press ${start} to run.`;
  return [seg(`${plural(open, 'task')} to do. ${advice}`)];
}
