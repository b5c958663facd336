/** A wide page has the tasks beside the rest. On a phone they are a page of their own. A review takes the whole width. */
import type { VNode } from 'preact';
import { useEffect, useErrorBoundary } from 'preact/hooks';
import { messageOf } from '../../../state/model/common/errors.ts';
import { useApp } from '../app-context.ts';
import { useNarrow } from '../hooks.ts';
import { PAGES, type Route } from '../route.ts';
import { Changes } from './changes.tsx';
import { Cost } from './cost.tsx';
import { Graph } from './graph.tsx';
import { Inbox } from './inbox.tsx';
import { Log } from './log.tsx';
import { Overview } from './overview.tsx';
import { Empty } from './parts.tsx';
import { Projects } from './projects.tsx';
import { ReviewPage } from './review.tsx';
import { TaskPage } from './task.tsx';
import { TaskList } from './task-list.tsx';

const VIEWS: Record<Route['page'], { title: string; View: () => VNode }> = {
  tasks: { title: 'Tasks', View: TaskList },
  live: { title: 'Overview', View: Overview },
  graph: { title: 'Graph', View: Graph },
  cost: { title: 'Cost', View: Cost },
  log: { title: 'Log', View: Log },
  changes: { title: 'Changes', View: Changes },
  projects: { title: 'Projects', View: Projects },
  task: { title: 'Task', View: TaskPage },
  review: { title: 'Review', View: ReviewPage },
};

export function MainLayout({ waitingCount }: { waitingCount: number }): VNode {
  const { route, task, view } = useApp();
  const narrow = useNarrow();
  const page = route.page === 'tasks' && !narrow ? 'live' : route.page;
  const marked = 'id' in route && narrow ? 'tasks' : page;
  const place = [view.project.id, page, route.page === 'review' ? route.id : task?.serial].join();
  useEffect(() => void window.scrollTo(0, 0), [place]);

  return (
    <div class={page === 'review' ? 'workspace whole' : 'workspace'}>
      {(narrow ? page === 'tasks' : page !== 'review') && (
        <aside>
          <Inbox />
          <TaskList />
        </aside>
      )}
      <main>
        <nav class="pages" aria-label="Pages">
          {PAGES.filter((each) => each !== 'projects' && (narrow || each !== 'tasks')).map((each) => (
            <a key={each} href={`#${each}`} aria-current={each === marked ? 'page' : undefined}>
              {VIEWS[each].title}
              {each === 'tasks' && waitingCount > 0 && <span class="count">{waitingCount}</span>}
            </a>
          ))}
        </nav>
        {page !== 'tasks' && <ErrorBoundary key={place} View={VIEWS[page].View} />}
      </main>
    </div>
  );
}

/** An error boundary, so that a broken view leaves the inbox and the pause button working. */
function ErrorBoundary({ View }: { View: () => VNode }): VNode {
  const [error] = useErrorBoundary();
  return error ? <Empty>This view cannot be shown: {messageOf(error)}. Reload the page.</Empty> : <View />;
}
