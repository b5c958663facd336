/** The small pieces that every view is made of. */

import type { ComponentChildren, VNode } from 'preact';
import { oneLine, plainText } from '../../../state/model/common/text.ts';
import type { Task } from '../../../state/model/plan/task.ts';
import { clock } from '../../words.ts';
import { type Action, handlerOf } from '../actions.ts';
import { useApp } from '../app-context.ts';
import { useNow } from '../hooks.ts';
import type { Look, Mark } from '../looks.ts';
import { type TaskTab, taskHref } from '../route.ts';

const MARKS: Record<Mark, string> = {
  ready: '',
  waiting: '',
  running: 'M8 1.5a6.5 6.5 0 0 1 6.5 6.5',
  asks: 'M6.2 6.4a1.8 1.8 0 1 1 2.6 1.6c-.5.3-.8.5-.8 1M8 11.3v.1',
  done: 'm5.2 8.2 2 2 3.7-4.2',
  skipped: 'M5.3 8h5.4',
  failed: 'm5.8 5.8 4.4 4.4m0-4.4-4.4 4.4',
  blocked: 'M8 4.8v3.8m0 2.5v.1',
};

export function StatusIcon({ look: { mark, tone } }: { look: Look }): VNode {
  return (
    <svg class={`mark ${mark} ${tone}`} viewBox="0 0 16 16" aria-hidden="true">
      <circle cx="8" cy="8" r="6.5" />
      <path d={MARKS[mark]} />
    </svg>
  );
}

export function Badge({ tone, word }: Pick<Look, 'tone' | 'word'>): VNode {
  return <span class={`badge ${tone}`}>{word}</span>;
}

export function TaskLink({ task: { id, title }, tab }: { task: Task; tab?: TaskTab }): VNode {
  return (
    <a href={taskHref(id, tab)}>
      #{id} {oneLine(title)}
    </a>
  );
}

/**
 * Shown only while the action applies. With `task`, it acts on that task instead of the route's, and shows no shortcut.
 */
export function ActionButton({
  action,
  task,
  kind = '',
}: {
  action: Action;
  task?: Task;
  kind?: 'primary' | 'subtle' | '';
}): VNode | null {
  const app = useApp();
  const act = handlerOf(action, task ? { ...app, task } : app);
  return (
    act && (
      <button
        type="button"
        class={kind}
        disabled={action.controls && !app.online}
        title={task ? undefined : `${action.label} (${action.key})`}
        aria-keyshortcuts={task ? undefined : action.key}
        onClick={act}
      >
        {action.label}
      </button>
    )
  );
}

export function Elapsed({ since }: { since: string }): VNode {
  return <>{clock(useNow() - Date.parse(since))}</>;
}

/** How long the project has run. The current run is added here, since the stored total includes only finished ones. */
export function RunTime(): VNode {
  const [{ project, run }, now] = [useApp().view, useNow()];
  return <>{clock(project.totals.duration_ms + (run ? now - Date.parse(run.started_at) : 0))}</>;
}

export function Empty({ children }: { children: ComponentChildren }): VNode {
  return <p class="empty">{children}</p>;
}

export function Section({ title, children }: { title: string; children: ComponentChildren }): VNode {
  return (
    <section class="section">
      <h3>{title}</h3>
      {children}
    </section>
  );
}

/** Renders nothing if there is no text. */
export function Prose({ title, text }: { title: string; text: string | null | undefined }): VNode | null {
  if (!text) return null;
  return (
    <Section title={title}>
      <p class="prose">{plainText(text)}</p>
    </Section>
  );
}

/** Renders nothing if there are no items. */
export function List({
  title,
  items,
  kind = '',
}: {
  title: string;
  items: string[];
  kind?: 'code' | 'warning' | '';
}): VNode | null {
  if (items.length === 0) return null;
  return (
    <Section title={title}>
      <ul class={`items ${kind}`}>
        {items.map((item, index) => (
          <li key={index}>{plainText(item)}</li>
        ))}
      </ul>
    </Section>
  );
}

export function Figures({ figures }: { figures: [name: string, value: ComponentChildren][] }): VNode {
  return (
    <dl class="figures">
      {figures.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
