import type { VNode } from 'preact';
import { useApp } from '../app-context.ts';
import { useQuery } from '../hooks.ts';
import { Diff } from './diff.tsx';
import { Empty } from './parts.tsx';

/** All that the goal's tasks have landed, as one diff. */
export function Changes(): VNode {
  const { tasks } = useApp().view.project.plan;
  const stamp = tasks.flatMap(({ landed, change }) => (landed === null ? [] : `${landed} ${change?.tree}`)).join();
  const { value, problem } = useQuery({ type: 'goal.diff' }, stamp);
  return (
    <section class="card padded">
      <header>
        <h2>The whole goal's change</h2>
      </header>
      {value?.diff ? (
        <Diff diff={value.diff} />
      ) : (
        <Empty>{problem ?? (value ? 'Nothing has landed yet.' : 'Loading…')}</Empty>
      )}
    </section>
  );
}
