import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { oneLine } from '../../../state/model/common/text.ts';
import { ACTIONS } from '../actions.ts';
import { useApp } from '../app-context.ts';
import { laneOf, lookOfTask } from '../looks.ts';
import { taskHref } from '../route.ts';
import { ActionButton, Empty, StatusIcon } from './parts.tsx';

export function TaskList(): VNode {
  const app = useApp();
  const { plan, answer } = app.view.project;
  const { tasks } = plan;
  const list = useRef<HTMLOListElement>(null);
  useEffect(() => {
    list.current?.querySelector('[aria-current]')?.scrollIntoView({ block: 'nearest' });
  }, [app.task?.id]);

  return (
    <section class="card tasks" aria-label="Tasks">
      <header>
        <h2>Tasks</h2>
        <ActionButton action={ACTIONS.undo} kind="subtle" />
        <ActionButton action={ACTIONS.do} kind="subtle" />
        <ActionButton action={ACTIONS.add} kind="subtle" />
      </header>
      {tasks.length === 0 && (
        <Empty>
          {answer ? <a href="#live">The supervisor has answered, and no task is needed.</a> : 'There is no plan yet.'}
        </Empty>
      )}
      <ol ref={list}>
        {tasks.map((task) => {
          const look = lookOfTask(app, task);
          const activity = laneOf(app, task)?.activity;
          return (
            <li key={task.serial}>
              <a href={taskHref(task.id)} aria-current={task === app.task ? 'page' : undefined}>
                <StatusIcon look={look} />
                <span class="id">{task.id}</span>
                <span class="title">
                  {oneLine(task.title)}
                  {activity && <small>{oneLine(activity)}</small>}
                </span>
                <span class={`word ${look.tone}`}>{look.word}</span>
              </a>
            </li>
          );
        })}
      </ol>
    </section>
  );
}
