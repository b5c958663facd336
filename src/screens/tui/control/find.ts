import { invalid } from '../../../state/model/common/errors.ts';
import { newField } from '../draw/field.ts';
import { type Rows, rowText } from '../draw/row.ts';
import { widthOf } from '../draw/width.ts';
import { selectedTask } from '../selectors.ts';
import type { Search } from '../state.ts';
import { layoutOf } from '../views/layout.ts';
import { openPage } from '../views/tabs/index.ts';
import type { App } from './app.ts';
import { select } from './navigate.ts';

/** Filters the task list as the user types, or searches the focused terminal or tab. */
export function startFind(app: App): void {
  const { focus, current } = layoutOf(app.model);
  if (focus === 'tasks') {
    app.open({ kind: 'find', label: 'Filter', field: newField(app.ui.filter), changed: (text) => filter(app, text) });
    return;
  }
  const pane = focus === 'terminal' ? (current?.id ?? null) : null;
  app.open({ kind: 'find', label: 'Search', field: newField(), submit: (text) => search(app, text, pane) });
}

export function nextMatch(app: App, by: 1 | -1): void {
  const { search: found } = app.ui;
  if (found) show(app, { ...found, current: (found.current + by + found.matches.length) % found.matches.length });
}

function filter(app: App, text: string): void {
  Object.assign(app.ui, { filter: text.trim(), selectedIndex: 0 });
  const task = selectedTask(app.model);
  if (task) select(app, task.id);
}

/** A search starts at the last match in a terminal, where the user is looking, and at the first match in a tab. */
async function search(app: App, text: string, pane: string | null): Promise<void> {
  app.ui.search = null;
  if (text === '') return;
  const { tab, tabs } = layoutOf(app.model);
  const matches = pane
    ? await app.send({ type: 'pane.search', pane, text })
    : matchesIn(tabs ? openPage(app.model, tab, tabs).body : [], text);
  if (matches.length === 0) throw invalid(`No match for "${text}".`);
  show(app, { text, pane, matches, current: pane ? matches.length - 1 : 0 });
}

function matchesIn(rows: Rows, text: string): Search['matches'] {
  const pattern = new RegExp(
    text.replace(/[^\w\s]/g, (mark) => (mark < '\x7f' ? `\\${mark}` : mark)),
    'gi',
  );
  return Array.from({ length: rows.length }, (_, line) => {
    const row = rows.textAt?.(line) ?? rowText(rows.at(line) ?? []);
    return [...row.matchAll(pattern)].map((match) => ({
      line,
      column: widthOf(row.slice(0, match.index)),
      width: widthOf(match[0]),
    }));
  }).flat();
}

function show(app: App, found: Search): void {
  const { ui } = app;
  const line = found.matches[found.current]?.line ?? 0;
  const frame = found.pane ? app.watches.frames.get(found.pane) : undefined;
  ui.search = found;
  if (!found.pane) ui.tabTop = Math.max(0, line - 2);
  else if (frame)
    ui.paneTops.set(
      found.pane,
      Math.min(frame.tail, Math.max(frame.oldest, line - Math.floor(frame.lines.length / 2))),
    );
}
