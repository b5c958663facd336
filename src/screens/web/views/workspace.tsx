/** A wide page has the tasks beside the rest. On a phone they are a page of their own. */
import type { VNode } from 'preact';
import { useEffect, useErrorBoundary } from 'preact/hooks';
import { messageOf } from '../../../state/model/errors.ts';
import { useDesk } from '../desk.ts';
import { useNarrow } from '../hooks.ts';
import { PAGES, type Page } from '../route.ts';
import { Cost } from './cost.tsx';
import { Graph } from './graph.tsx';
import { Inbox } from './inbox.tsx';
import { Log } from './log.tsx';
import { Overview } from './overview.tsx';
import { Empty } from './parts.tsx';
import { TaskPage } from './task.tsx';
import { TaskList } from './task-list.tsx';

const VIEWS: Record<Page, { title: string; View: () => VNode }> = {
  tasks: { title: 'Tasks', View: TaskList },
  live: { title: 'Overview', View: Overview },
  graph: { title: 'Graph', View: Graph },
  cost: { title: 'Cost', View: Cost },
  log: { title: 'Log', View: Log },
};

export function Workspace({ calls }: { calls: number }): VNode {
  const { route, task } = useDesk();
  const narrow = useNarrow();
  const page = route.page === 'tasks' && !narrow ? 'live' : route.page;
  const marked = page === 'task' && narrow ? 'tasks' : page;
  const place = page === 'task' ? `task ${task?.serial}` : page;
  useEffect(() => void window.scrollTo(0, 0), [place]);

  return (
    <div class="workspace">
      {(!narrow || page === 'tasks') && (
        <aside>
          <Inbox />
          <TaskList />
        </aside>
      )}
      <main>
        <nav class="pages" aria-label="Pages">
          {PAGES.filter((each) => narrow || each !== 'tasks').map((each) => (
            <a key={each} href={`#${each}`} aria-current={each === marked ? 'page' : undefined}>
              {VIEWS[each].title}
              {each === 'tasks' && calls > 0 && <span class="count">{calls}</span>}
            </a>
          ))}
        </nav>
        {page !== 'tasks' && <Shown key={place} View={page === 'task' ? TaskPage : VIEWS[page].View} />}
      </main>
    </div>
  );
}

/** A view that breaks takes neither the inbox nor the pause button with it. */
function Shown({ View }: { View: () => VNode }): VNode {
  const [error] = useErrorBoundary();
  return error ? <Empty>This view cannot be shown: {messageOf(error)}. Reload the page.</Empty> : <View />;
}
