import type { VNode } from 'preact';
import type { View } from '../../../machine/protocol.ts';
import { outageLines } from '../../../state/model/outage.ts';
import { phaseSchema } from '../../../state/model/project.ts';
import { isSettled } from '../../../state/model/task.ts';
import { oneLine } from '../../../state/model/text.ts';
import { formatCost } from '../../../state/model/usage.ts';
import { capitalised } from '../../words.ts';
import { ACTIONS } from '../actions.ts';
import { useDesk } from '../desk.ts';
import { useNow } from '../hooks.ts';
import { type Look, lookOfTask } from '../looks.ts';
import { ActionButton, Badge, RunTime, StatusIcon } from './parts.tsx';

const STATUS_TONES: Record<string, Look['tone']> = { paused: 'warning', complete: 'good', failed: 'bad' };
const RUN_WORDS: Record<string, string> = { draining: 'finishing its tasks', stopping: 'stopping' };

export function Header(): VNode {
  const { view, viewer, route, link, complain } = useDesk();
  const { project } = view;
  const { tasks } = project.plan;
  return (
    <header class={route.page === 'task' ? 'header compact' : 'header'}>
      <div class="brand">
        <img src="/assets/icon.svg" alt="" />
        <b>cloop</b>
        <span class="viewer">
          {viewer.name !== 'browser' && viewer.name}
          {viewer.scope === 'read' && ' (read only)'}
        </span>
        <span class="desktop">
          <ActionButton action={ACTIONS.help} kind="subtle" />
        </span>
        <button type="button" class="subtle" onClick={() => link.signOut().catch(complain)}>
          Sign out
        </button>
      </div>
      <div class="headline">
        <h1 title={project.goal}>{oneLine(project.goal) || 'No goal yet'}</h1>
        <div class="buttons">
          <ActionButton action={ACTIONS.drain} />
          <ActionButton action={ACTIONS.land} />
          <ActionButton action={ACTIONS.pause} kind="primary" />
          <ActionButton action={ACTIONS.plan} kind="primary" />
          <ActionButton action={ACTIONS.start} kind="primary" />
          <ActionButton action={ACTIONS.resume} kind="primary" />
          <ActionButton action={ACTIONS.retryFailed} kind="primary" />
        </div>
      </div>
      <div class="standing">
        <Phases view={view} />
        <p class="totals">
          <Badge {...statusOf(view)} />
          {view.in_place && <Badge word="in place" tone="warning" />}
          <span>
            <b>{tasks.filter(isSettled).length}</b> of {tasks.length} tasks
          </span>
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

function statusOf({ project, run }: View): Pick<Look, 'word' | 'tone'> {
  if (run) return { word: RUN_WORDS[run.state] ?? 'running', tone: 'accent' };
  if (project.status === 'initialized') return { word: 'not started', tone: 'quiet' };
  return { word: project.status, tone: STATUS_TONES[project.status] ?? 'quiet' };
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

/** A countdown for each provider that is being waited for. */
function Outages(): VNode | null {
  const lines = outageLines(useDesk().view.project, useNow());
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
  const desk = useDesk();
  const { tasks } = desk.view.project.plan;
  return (
    <div
      class={`progress ${tasks.length > 40 ? 'dense' : ''}`}
      role="progressbar"
      aria-label="Tasks done or skipped"
      aria-valuemax={tasks.length}
      aria-valuenow={tasks.filter(isSettled).length}
    >
      {tasks.map((task) => {
        const { tone, mark, word } = lookOfTask(desk, task);
        return <i key={task.serial} class={`${tone} ${mark}`} title={`#${task.id} ${word}`} />;
      })}
    </div>
  );
}
