import type { VNode } from 'preact';
import { oneLine } from '../../../state/model/common/text.ts';
import { findTask } from '../../../state/model/project.ts';
import { type Outcome, outcomeOf } from '../../../state/model/run/iterations.ts';
import type { Iteration, Loop } from '../../../state/model/run/loop.ts';
import { useApp } from '../app-context.ts';
import { type Look, lookOfTask } from '../looks.ts';
import { taskHref } from '../route.ts';
import { Badge, Section } from './parts.tsx';

/** Longer text is cut. The task's page or the log has all of it. */
const LONGEST_TEXT = 600;

const OUTCOMES: Record<Outcome['status'], Pick<Look, 'word' | 'tone'>> = {
  open: { word: 'under way', tone: 'accent' },
  succeeded: { word: 'succeeded', tone: 'good' },
  failed: { word: 'failed', tone: 'bad' },
  dropped: { word: 'dropped', tone: 'quiet' },
};

/** Supervisor mode: the supervisor's blockers and next steps, then each iteration with its outcome, newest first. */
export function Iterations({ loop }: { loop: Loop }): VNode {
  return (
    <section class="card padded summary">
      <header>
        <h2>The supervisor</h2>
        <Badge tone="accent" word={loop.phase} />
      </header>
      <Notes title="Blockers" items={loop.blockers} />
      <Notes title="Next steps" items={loop.next_steps} />
      <ol class="iterations">
        {loop.log.toReversed().map((iteration) => (
          <IterationRow key={iteration.number} iteration={iteration} />
        ))}
      </ol>
    </section>
  );
}

function Notes({ title, items }: { title: string; items: string[] }): VNode | null {
  if (items.length === 0) return null;
  return (
    <Section title={title}>
      <ul>
        {items.map((item) => (
          <li key={item}>{oneLine(item)}</li>
        ))}
      </ul>
    </Section>
  );
}

function IterationRow({ iteration }: { iteration: Iteration }): VNode {
  const app = useApp();
  const { number, action, phase, subject, reasoning, task_id } = iteration;
  const { status, output } = outcomeOf(app.view.project, iteration);
  const task = findTask(app.view.project, task_id ?? 0);
  const { tone, word } = task ? lookOfTask(app, task) : OUTCOMES[status];
  return (
    <li>
      <p>
        <b>
          {number}. {action.replace('_', ' ')}
        </b>
        <span class="quiet">{phase}</span>
        {task && <a href={taskHref(task.id)}>#{task.id}</a>}
        <Badge tone={tone} word={word} />
      </p>
      {subject && <p>{oneLine(subject, LONGEST_TEXT)}</p>}
      {reasoning && <p class="quiet">Why: {oneLine(reasoning, LONGEST_TEXT)}</p>}
      {output && <p class={status === 'failed' ? 'bad' : ''}>→ {oneLine(output, LONGEST_TEXT)}</p>}
    </li>
  );
}
