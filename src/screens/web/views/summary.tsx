/** The summary of the last run: what needs the user, what failed and why, what landed, and the cost. */
import type { VNode } from 'preact';
import { oneLine, plainText } from '../../../state/model/common/text.ts';
import { groundsFor, hasFailed, type Task } from '../../../state/model/plan/task.ts';
import { isPlanned, openQuestions } from '../../../state/model/project.ts';
import { END_TONES } from '../../../state/model/views/narrate.ts';
import { currentEnd, hasWorkToLand } from '../../../state/model/views/status.ts';
import { type Summary as Facts, summarize } from '../../../state/model/views/summary.ts';
import { withoutCommand } from '../../words.ts';
import { ACTIONS, handlerOf } from '../actions.ts';
import { type AppContext, useApp } from '../app-context.ts';
import { lookOfTask } from '../looks.ts';
import { reviewHref } from '../route.ts';
import { ActionButton, List, Prose, Section, StatusIcon, TaskLink } from './parts.tsx';

/** The rest are in the task list. */
const MOST_LISTED = 50;

export function Summary(): VNode {
  const app = useApp();
  const { project } = app.view;
  const end = currentEnd(project);
  const [headline = '', ...more] = plainText(end?.message ?? 'Nothing is running').split('\n');
  const next = nextStep(app);
  const facts = summarize(project);
  const begun = project.totals.steps > 0;
  const advice = isPlanned(project)
    ? 'Read the plan and change what you like. Then start it.'
    : 'The supervisor asks what is unclear and then writes a plan, which waits for you to read it.';
  return (
    <section class="card padded summary">
      <header>
        <h2 class={end ? END_TONES[end.kind] : ''}>{withoutCommand(headline)}</h2>
        <ActionButton action={ACTIONS.goal} />
      </header>
      {more.length > 0 && <p class="prose">{more.join('\n')}</p>}
      {next && <p>{next}</p>}
      {begun || project.loop || project.answer ? (
        <p class="quiet">{facts.cost}</p>
      ) : (
        !next && <p class="quiet">{advice}</p>
      )}
      <Prose title="The supervisor's answer" text={project.answer} />
      <Needs />
      <Failures failures={facts.failures} />
      {begun && <Results facts={facts} />}
    </section>
  );
}

/** What to do next, naming only buttons that the viewer has. */
function nextStep(app: AppContext): string | null {
  const { project } = app.view;
  const { land, plan, start, resume, retryFailed } = ACTIONS;
  if (handlerOf(retryFailed, app))
    return `Nothing can run until a failed task is retried or skipped. Press ${retryFailed.label}, or open the task to edit it, skip it or retry it with a note.`;
  if (project.last_end?.kind !== 'needs_user') return null;
  const action = [land, plan, start, resume].find((each) => handlerOf(each, app));
  if (!action) return null;
  return openQuestions(project).length > 0
    ? `Answer in the inbox, then press ${action.label}.`
    : `Press ${action.label} to go on.`;
}

function Needs(): VNode | null {
  const { project } = useApp().view;
  const questions = openQuestions(project);
  if (questions.length === 0 && !hasWorkToLand(project)) return null;
  return (
    <Section title="Needs you">
      <ul class="items">
        {questions.map(({ id, task_id, text, diff }) => {
          const line = `${task_id === null ? '' : `#${task_id} `}${oneLine(text, 300)}`;
          return <li key={id}>{diff ? <a href={reviewHref(id)}>{line}</a> : line}</li>;
        })}
        {hasWorkToLand(project) && <li>Finished work waits to land. {plainText(project.waiting?.reason ?? '')}</li>}
      </ul>
    </Section>
  );
}

function Failures({ failures }: Pick<Facts, 'failures'>): VNode | null {
  const app = useApp();
  if (failures.length === 0) return null;
  return (
    <Section title={`Failed (${failures.length})`}>
      {failures.map(({ task, reason, output }) => (
        <div key={task.serial} class="failure">
          <header>
            <StatusIcon look={lookOfTask(app, task)} />
            <TaskLink task={task} />
            <div class="buttons">
              <ActionButton action={ACTIONS.accept} task={task} kind="subtle" />
              <ActionButton action={ACTIONS.retry} task={task} kind="subtle" />
            </div>
          </header>
          <p class="prose">{plainText(reason)}</p>
          {output && <pre class="prose">{plainText(output).trimEnd()}</pre>}
        </div>
      ))}
    </Section>
  );
}

interface Outcome {
  task: Task;
  why: string;
}

function Results({ facts: { proven, unproven, caveats, never_green } }: { facts: Facts }): VNode {
  const proofOf = (task: Task): string =>
    [`${task.proof} ${task.commit?.slice(0, 7) ?? ''}`, groundsFor(task)].filter(Boolean).join(' · ');
  const hasLanded = ({ task }: Outcome): boolean => task.status === 'done' && task.landed !== null;
  const others = unproven.filter(({ task }) => !hasFailed(task));
  return (
    <>
      <Outcomes
        title="Landed"
        rows={[...others.filter(hasLanded), ...proven.map((task) => ({ task, why: proofOf(task) }))]}
      />
      <List title="Caveats" items={caveats.map(({ task, text }) => `#${task.id} ${text}`)} kind="warning" />
      <List title="Checks that have never passed, and so guard nothing" items={never_green} kind="code" />
      <Outcomes title="Not landed" rows={others.filter((row) => !hasLanded(row))} />
    </>
  );
}

function Outcomes({ title, rows }: { title: string; rows: Outcome[] }): VNode | null {
  const app = useApp();
  if (rows.length === 0) return null;
  return (
    <Section title={`${title} (${rows.length})`}>
      <ul class="outcomes">
        {rows.slice(0, MOST_LISTED).map(({ task, why }) => (
          <li key={task.serial}>
            <StatusIcon look={lookOfTask(app, task)} />
            <TaskLink task={task} />
            <span class="quiet">{why}</span>
          </li>
        ))}
      </ul>
      {rows.length > MOST_LISTED && <small>The other {rows.length - MOST_LISTED} are in the task list.</small>}
    </Section>
  );
}
