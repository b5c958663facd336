import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { oneLine } from '../../../state/model/common/text.ts';
import { isSettled } from '../../../state/model/plan/task.ts';
import { useApp } from '../app-context.ts';
import { layOut } from '../graph-layout.ts';
import { useNarrow } from '../hooks.ts';
import { lookOfTask } from '../looks.ts';
import { taskHref } from '../route.ts';
import { Empty, StatusIcon } from './parts.tsx';

const px = (length: number): string => `${length}px`;

export function Graph(): VNode {
  const app = useApp();
  const { tasks } = app.view.project.plan;
  const nodeWidth = useNarrow() ? 150 : 230;
  const { width, height, nodes, edges } = useMemo(() => layOut(tasks, nodeWidth), [tasks, nodeWidth]);
  const [pointed, point] = useState<number | null>(null);
  if (tasks.length === 0) return <Empty>There is no plan yet.</Empty>;
  const settled = new Set(tasks.filter(isSettled).map(({ id }) => id));
  return (
    <section class="card graph" aria-label="Dependency graph">
      <div style={{ width: px(width), height: px(height) }}>
        <svg width={width} height={height} aria-hidden="true">
          {edges.map(({ from, to, path }) => (
            <path
              key={`${from} ${to}`}
              d={path}
              class={pointed === from || pointed === to ? 'pointed' : settled.has(from) ? 'met' : ''}
            />
          ))}
        </svg>
        {nodes.map(({ task, ...box }) => {
          const look = lookOfTask(app, task);
          return (
            <a
              key={task.serial}
              href={taskHref(task.id)}
              class={`node ${look.tone}`}
              title={oneLine(task.title)}
              style={{ left: px(box.left), top: px(box.top), width: px(box.width), height: px(box.height) }}
              onPointerEnter={() => point(task.id)}
              onPointerLeave={() => point(null)}
              onFocus={() => point(task.id)}
            >
              <b>{oneLine(task.title)}</b>
              <span>
                <StatusIcon look={look} /> #{task.id} · {look.word}
              </span>
            </a>
          );
        })}
      </div>
    </section>
  );
}
