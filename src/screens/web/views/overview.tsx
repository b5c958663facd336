import type { VNode } from 'preact';
import { currentEnd } from '../../../state/model/last-end.ts';
import { END_TONES } from '../../../state/model/narrate.ts';
import { openQuestions } from '../../../state/model/project.ts';
import { summarize } from '../../../state/model/summary.ts';
import type { Task } from '../../../state/model/task.ts';
import { groundsFor } from '../../../state/model/task.ts';
import { withoutCommand } from '../../words.ts';
import { ACTIONS, offered } from '../actions.ts';
import { type Desk, useDesk } from '../desk.ts';
import { lookOfTask } from '../looks.ts';
import { Entries } from './log.tsx';
import { Iterations } from './loop.tsx';
import { Pane } from './pane.tsx';
import { ActionButton, Section, StatusIcon, TaskLink } from './parts.tsx';

/** The rest are in the task list. */
const MOST_LISTED = 50;

/** The terminals at work, or between runs what is proven and what is not. */
export function Overview(): VNode {
  const { view, journal } = useDesk();
  const panes = view.panes.filter(({ live, kind }) => live && kind !== 'shell');
  return (
    <>
      {panes.length > 0 && (
        <div class="tiles">
          {panes.map((pane) => (
            <Pane key={pane.id} pane={pane} tile={pane.kind === 'task'} />
          ))}
        </div>
      )}
      {!view.run && <Summary />}
      {view.project.loop && <Iterations loop={view.project.loop} />}
      <section class="card">
        <header>
          <h2>Latest</h2>
          <a href="#log">The whole log</a>
        </header>
        <Entries entries={journal.slice(-8)} />
      </section>
    </>
  );
}

function Summary(): VNode {
  const desk = useDesk();
  const { project } = desk.view;
  const { plan, totals } = project;
  const last_end = currentEnd(project);
  const next = nextStep(desk);
  const { proven, unproven, cost } = summarize(project);
  const advice =
    plan.tasks.length === 0
      ? 'The supervisor asks what is unclear and then writes a plan, which waits for you to read it.'
      : 'Read the plan and change what you like. Then start it.';
  return (
    <section class="card padded summary">
      <header>
        <h2 class={last_end ? END_TONES[last_end.kind] : ''}>
          {last_end ? withoutCommand(last_end.message) : 'Nothing is running'}
        </h2>
        <ActionButton action={ACTIONS.goal} />
      </header>
      {next && <p>{next}</p>}
      {totals.steps > 0 || project.loop ? <p class="quiet">{cost}</p> : !next && <p class="quiet">{advice}</p>}
      {totals.steps > 0 && (
        <>
          <Outcomes title="Not proven" rows={unproven} />
          <Outcomes
            title="Proven"
            rows={proven.map((task) => ({
              task,
              why: [`${task.proof} ${task.commit?.slice(0, 7) ?? ''}`, groundsFor(task)].filter(Boolean).join(' · '),
            }))}
          />
        </>
      )}
    </section>
  );
}

/** It names only buttons that the viewer has. */
function nextStep(desk: Desk): string | null {
  const { project } = desk.view;
  const { land, plan, start, resume, retryFailed } = ACTIONS;
  if (offered(retryFailed, desk))
    return `Nothing can run until a failed task is retried or skipped. Press ${retryFailed.label}, or open the task to edit it, skip it or retry it with a note.`;
  if (project.last_end?.kind !== 'needs_user') return null;
  const action = [land, plan, start, resume].find((each) => offered(each, desk));
  if (!action) return null;
  return openQuestions(project).length > 0
    ? `Answer in the inbox, then press ${action.label}.`
    : `Press ${action.label} to go on.`;
}

function Outcomes({ title, rows }: { title: string; rows: { task: Task; why: string }[] }): VNode | null {
  const desk = useDesk();
  if (rows.length === 0) return null;
  return (
    <Section title={`${title} (${rows.length})`}>
      <ul class="outcomes">
        {rows.slice(0, MOST_LISTED).map(({ task, why }) => (
          <li key={task.serial}>
            <StatusIcon look={lookOfTask(desk, task)} />
            <TaskLink task={task} />
            <span class="quiet">{why}</span>
          </li>
        ))}
      </ul>
    </Section>
  );
}
