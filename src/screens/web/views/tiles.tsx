/** The live terminals, a page at a time. Only those on the page are drawn, and so only those are watched. */
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { PaneInfo } from '../../../machine/protocol.ts';
import { useApp } from '../app-context.ts';
import { Pane } from './pane.tsx';

const PER_PAGE = 6;

/** Kept outside the component, so that the user returns to the same page after visiting a task. */
let lastPage = 0;

export function Tiles(): VNode | null {
  const { view } = useApp();
  const [wanted, setWanted] = useState(lastPage);
  const panes = view.panes
    .filter(({ live, kind }) => live && kind !== 'shell')
    .sort((a, b) => (a.task_id ?? 0) - (b.task_id ?? 0));
  if (panes.length === 0) return null;
  const pages = Array.from({ length: Math.ceil(panes.length / PER_PAGE) }, (_, page) =>
    panes.slice(page * PER_PAGE, (page + 1) * PER_PAGE),
  );
  const page = Math.min(wanted, pages.length - 1);
  const turnTo = (next: number): void => {
    lastPage = next;
    setWanted(next);
  };
  return (
    <>
      {pages.length > 1 && <Pager {...{ pages, page, turnTo }} />}
      <div class="tiles">
        {pages[page]?.map((pane) => (
          <Pane key={pane.id} pane={pane} tile={pane.kind === 'task'} />
        ))}
      </div>
    </>
  );
}

function Pager({ pages, page, turnTo }: { pages: PaneInfo[][]; page: number; turnTo(page: number): void }): VNode {
  const lanes = useApp().view.run?.lanes ?? [];
  const waiting = new Set(lanes.filter(({ needs_you }) => needs_you).map(({ pane }) => pane));
  return (
    <nav class="pager" aria-label="Pages of terminals">
      <span class="quiet">
        Page {page + 1} of {pages.length}
      </span>
      {pages.map((panes, index) => {
        const waitingCount = panes.filter(({ id }) => waiting.has(id)).length;
        return (
          <button
            key={index}
            type="button"
            class={index === page ? 'primary' : ''}
            aria-current={index === page ? 'page' : undefined}
            onClick={() => turnTo(index)}
          >
            {tasksOn(panes)}
            {waitingCount > 0 && <b class={index === page ? '' : 'warning'}> · {waitingCount} waiting</b>}
          </button>
        );
      })}
    </nav>
  );
}

/** The range of task ids on a page, such as `#7–12`. */
function tasksOn(panes: PaneInfo[]): string {
  const ids = panes.flatMap(({ task_id }) => task_id ?? []);
  return ids[0] === ids.at(-1) ? `#${ids[0]}` : `#${ids[0]}–${ids.at(-1)}`;
}
