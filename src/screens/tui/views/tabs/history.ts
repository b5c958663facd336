import { diffPlans } from '../../../../state/model/plan/diff.ts';
import type { Snapshot, SnapshotHeader } from '../../../../state/model/plan/history.ts';
import { dayAndTime, timeOfDay } from '../../../words.ts';
import { clamp } from '../../draw/geometry.ts';
import { memo } from '../../draw/memo.ts';
import { clickable, type Row, seg, spread } from '../../draw/row.ts';
import { STYLE } from '../../draw/style.ts';
import { type Query, valueFor } from '../../query.ts';
import type { Model } from '../../state.ts';
import { planDiffRows } from '../plan-diff.ts';
import { note, type Page, type TabView, withReply } from './tab.ts';

const DAY_MS = 86_400_000;

const newestFirst = memo((headers: SnapshotHeader[]) => headers.toSorted((a, b) => b.version - a.version));
const changes = memo((before: Snapshot | undefined, after: Snapshot, width: number) =>
  planDiffRows(diffPlans(before ?? { goal: after.goal, tasks: [] }, after), width),
);

export interface HistorySelection {
  /** Newest first. */
  headers: SnapshotHeader[];
  index: number;
  /** The versions compared, older first. `from` is undefined for the first snapshot. */
  from: number | undefined;
  to: number;
}

export function historySelection(model: Model): HistorySelection | undefined {
  const { version, mark } = model.ui.history;
  const headers = newestFirst(valueFor(model.replies, listQuery(model)) ?? []);
  const index = Math.max(
    0,
    headers.findIndex((header) => header.version === version),
  );
  const chosen = headers[index]?.version;
  if (chosen === undefined) return undefined;
  if (mark === null || mark === chosen) return { headers, index, from: headers[index + 1]?.version, to: chosen };
  return { headers, index, from: Math.min(mark, chosen), to: Math.max(mark, chosen) };
}

export const history: TabView = {
  queries(model) {
    const { from, to } = historySelection(model) ?? {};
    return [
      listQuery(model),
      ...[from, to].flatMap((version) => (version === undefined ? [] : snapshotQuery(version))),
    ];
  },
  page: (model, { width, height }) =>
    withReply(model, listQuery(model), width, () => {
      const selection = historySelection(model);
      if (!selection)
        return note(`The plan has no history yet. Press ${model.keymap.label('plan.add')} to add a task.`, width);
      const { headers, index, from, to } = selection;
      const shown = clamp(Math.floor(height * 0.4), 1, headers.length);
      const top = clamp(index - Math.floor(shown / 2), 0, headers.length - shown);
      const list = headers
        .slice(top, top + shown)
        .map((header, y) => headerRow(model, header, top + y === index, width));
      const rule = `── ${from === undefined ? '' : `v${from} → `}v${to} `.padEnd(width, '─');
      return { head: [...list, [seg(rule, STYLE.muted)]], body: comparison(model, selection, width).body };
    }),
};

function comparison(model: Model, { from, to }: HistorySelection, width: number): Page {
  const page = (before: Snapshot | undefined): Page =>
    withReply(model, snapshotQuery(to), width, (after) => {
      const body = changes(before, after, width);
      return body.length > 0 ? { body } : note('The plan is the same in both.', width);
    });
  return from === undefined ? page(undefined) : withReply(model, snapshotQuery(from), width, page);
}

function headerRow(
  { ui, now }: Model,
  { version, time, author, reason }: SnapshotHeader,
  chosen: boolean,
  width: number,
): Row {
  const when = now - Date.parse(time) < DAY_MS ? timeOfDay(time) : dayAndTime(time).slice(0, 10);
  const left = [
    seg(chosen ? '▸' : ' ', STYLE.heading),
    seg(`v${version}`.padEnd(4), STYLE.muted),
    seg(` ${reason}`, chosen ? STYLE.heading : STYLE.plain),
  ];
  const right = [
    ...(ui.history.mark === version ? [seg('marked  ', STYLE.warning)] : []),
    seg(`${author}  ${when}`, STYLE.muted),
  ];
  return clickable(spread(left, right, width), { kind: 'version', version });
}

function listQuery({ view }: Model): Query<{ type: 'plan.history' }> {
  return { command: { type: 'plan.history' }, stamp: view.project.plan.version };
}

export function snapshotQuery(version: number): Query<{ type: 'plan.snapshot'; version: number }> {
  return { command: { type: 'plan.snapshot', version }, stamp: version };
}
