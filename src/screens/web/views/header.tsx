import type { VNode } from 'preact';
import type { View } from '../../../machine/protocol.ts';
import { oneLine, plural } from '../../../state/model/common/text.ts';
import { isSettled } from '../../../state/model/plan/task.ts';
import { phaseSchema } from '../../../state/model/project.ts';
import { outageLines } from '../../../state/model/run/outage.ts';
import { formatCost } from '../../../state/model/run/usage.ts';
import { tally } from '../../../state/model/views/status.ts';
import { capitalised, workersAtOnce } from '../../words.ts';
import { ACTIONS } from '../actions.ts';
import { isOwner, useApp } from '../app-context.ts';
import { useNow } from '../hooks.ts';
import { type Look, lookOfStatus, lookOfTask } from '../looks.ts';
import { ActionButton, Badge, Elapsed, RunTime, StatusIcon } from './parts.tsx';

const RUN_WORDS: Record<string, string> = { draining: 'finishing its tasks', stopping: 'stopping' };

export function Header(): VNode {
  const { view, viewer, route, connection, showError } = useApp();
  const { project } = view;
  const { done, skipped, total } = tally(project.plan.tasks);
  return (
    <header class={route.page === 'task' || route.page === 'review' ? 'header compact' : 'header'}>
      <div class="brand">
        <img src="/assets/icon.svg" alt="" />
        <b>cloop</b>
        <span class="viewer">
          {!isOwner(viewer) && viewer.name}
          {viewer.scope === 'read' && ' (read only)'}
        </span>
        {isOwner(viewer) && (
          <a href="#projects" aria-current={route.page === 'projects' ? 'page' : undefined}>
            Projects
          </a>
        )}
        <span class="desktop">
          <ActionButton action={ACTIONS.help} kind="subtle" />
        </span>
        <button type="button" class="subtle" onClick={() => connection.signOut().catch(showError)}>
          Sign out
        </button>
      </div>
      <div class="headline">
        <h1 title={project.goal}>{oneLine(project.goal) || 'No goal yet'}</h1>
        <div class="buttons">
          <ActionButton action={ACTIONS.anotherGoal} />
          <ActionButton action={ACTIONS.drain} />
          <ActionButton action={ACTIONS.land} />
          <ActionButton action={ACTIONS.pause} kind="primary" />
          <ActionButton action={ACTIONS.plan} kind="primary" />
          <ActionButton action={ACTIONS.start} kind="primary" />
          <ActionButton action={ACTIONS.resume} kind="primary" />
          <ActionButton action={ACTIONS.startQueue} kind="primary" />
          <ActionButton action={ACTIONS.retryFailed} kind="primary" />
        </div>
      </div>
      <div class="status-bar">
        <Phases view={view} />
        <SupervisorCalls />
        <p class="totals">
          <Badge {...statusOf(view)} />
          {view.in_place && <Badge word="in place" tone="warning" />}
          <span>
            <b>{done}</b> of {total} done{skipped > 0 && `, ${skipped} skipped`}
          </span>
          {!!project.queue?.length && <a href="#live">{plural(project.queue.length, 'goal')} queued</a>}
          <Workers />
          <b>{formatCost(project.totals.usage)}</b>
          <b>
            <RunTime />
          </b>
        </p>
      </div>
      <Progress />
      <Outages />
    </header>
  );
}

/** How many workers run at once. It is a button for viewers who may change the number. */
function Workers(): VNode | null {
  const { view, viewer, online, open } = useApp();
  if (view.in_place) return null;
  if (viewer.scope !== 'control') return <span>{workersAtOnce(view)}</span>;
  return (
    <button
      type="button"
      class="subtle"
      title="Change how many run at once"
      disabled={!online}
      onClick={() => open({ kind: 'workers' })}
    >
      {workersAtOnce(view)}
    </button>
  );
}

function statusOf({ project, run }: View): Pick<Look, 'word' | 'tone'> {
  if (run) return { word: RUN_WORDS[run.state] ?? 'running', tone: 'accent' };
  return lookOfStatus(project.status);
}

function Phases({ view: { project, run } }: { view: View }): VNode {
  const phases = phaseSchema.options;
  const reached = project.status === 'complete' ? phases.length : phases.indexOf(project.phase);
  const lookAt = (index: number, word: string): Look => {
    if (index < reached) return { word, mark: 'done', tone: 'good' };
    return index > reached
      ? { word, mark: 'waiting', tone: 'quiet' }
      : { word, mark: run ? 'running' : 'ready', tone: 'accent' };
  };
  return (
    <ol class="phases" aria-label="Phases">
      {phases.map((phase, index) => (
        <li key={phase} aria-current={index === reached ? 'step' : undefined}>
          <StatusIcon look={lookAt(index, phase)} />
          {capitalised(phase)}
        </li>
      ))}
    </ol>
  );
}

/**
 * The supervisor's calls in progress. During a run it keeps its space when empty, so that nothing moves under a click.
 */
function SupervisorCalls(): VNode {
  const { project, run } = useApp().view;
  const { requests = [] } = project;
  const [oldest] = requests;
  const calls = [...new Set(requests.map(({ purpose, provider }) => `${purpose} (${provider})`))].join(', ');
  return (
    <p class={run || oldest ? 'awaited' : 'awaited idle'}>
      {oldest && (
        <>
          <span title={calls}>Supervisor: {calls}</span>
          <Elapsed since={oldest.since} />
          <ActionButton action={ACTIONS.cancel} kind="subtle" />
        </>
      )}
    </p>
  );
}

/** A countdown for each provider that is being waited for. */
function Outages(): VNode | null {
  const lines = outageLines(useApp().view.project, useNow());
  if (lines.length === 0) return null;
  return (
    <div class="outages warning" role="timer">
      <p>{lines.join('\n')}</p>
      <ActionButton action={ACTIONS.providers} />
    </div>
  );
}

/** One segment for each task. */
function Progress(): VNode {
  const app = useApp();
  const { tasks } = app.view.project.plan;
  return (
    <div
      class={`progress ${tasks.length > 40 ? 'dense' : ''}`}
      role="progressbar"
      aria-label="Tasks done or skipped"
      aria-valuemax={tasks.length}
      aria-valuenow={tasks.filter(isSettled).length}
    >
      {tasks.map((task) => {
        const { tone, mark, word } = lookOfTask(app, task);
        return <i key={task.serial} class={`${tone} ${mark}`} title={`#${task.id} ${word}`} />;
      })}
    </div>
  );
}
