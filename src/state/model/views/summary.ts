import { formatCount, formatDuration, oneLine, plural } from '../common/text.ts';
import { hasFailed, isSettled, type Task } from '../plan/task.ts';
import { openQuestions, type Project } from '../project.ts';
import { isEmpty } from '../proof/change.ts';
import { VETO } from '../proof/score.ts';
import { kindOf } from '../run/question.ts';
import { describeCost, tokensOf } from '../run/usage.ts';
import { hasWorkToLand, isFinished, landCommand, taskStates, waitingWorkers } from './status.ts';

/** What a run leaves behind: what is proven, what is not, what it cost and what to do next. */
export interface Summary {
  proven: Task[];
  unproven: { task: Task; why: string }[];
  /** In full, where `why` has a line. */
  failures: { task: Task; reason: string; output: string }[];
  /** What workers warned of and judges doubted, in work that has landed. */
  caveats: { task: Task; text: string }[];
  goals_before: NonNullable<Project['goals_before']>;
  queue: string[];
  /** The project's checks that have never passed, and so have guarded nothing. */
  never_green: string[];
  /** Such as `4 attempts, 3m10s, 20,300 tokens, $0.42`. */
  cost: string;
  next: { what: string; command: string }[];
}

export function summarize(project: Project): Summary {
  // An evaluation or a new tool changes nothing that could be proven.
  const tasks = project.plan.tasks.filter((task) => task.kind === 'build' || task.status !== 'done');
  const states = taskStates(project);
  const isProven = (task: Task): boolean => task.proof === 'verified' || task.proof === 'reviewed';
  const inFiles = new Set(
    project.progress.flatMap(({ task_id, place, change }) => (place === 'shelf' || isEmpty(change) ? [] : task_id)),
  );
  const why = (task: Task): string => {
    const word = states.get(task.id)?.word ?? task.status;
    const detail = detailOf(task);
    const status = detail ? `${word}: ${oneLine(detail, 200).replace(/\.$/, '')}` : word;
    return inFiles.has(task.id) ? `${status}; its unfinished change is in your files` : status;
  };
  return {
    proven: tasks.filter(isProven),
    unproven: tasks.filter((task) => !isProven(task)).map((task) => ({ task, why: why(task) })),
    failures: tasks
      .filter(hasFailed)
      .map((task) => ({ task, reason: task.result ?? '', output: task.failure_output ?? '' })),
    caveats: tasks.flatMap((task) => (task.status === 'done' ? task.caveats.map((text) => ({ task, text })) : [])),
    goals_before: project.goals_before ?? [],
    queue: project.queue ?? [],
    never_green: neverGreen(project),
    cost: costOf(project),
    next: nextSteps(project),
  };
}

export function neverGreen({ start }: Project): string[] {
  return Object.entries(start?.green ?? {}).flatMap(([command, green]) =>
    green || start?.comparable?.includes(command) ? [] : command,
  );
}

export function costOf({ totals: { steps, duration_ms, usage } }: Pick<Project, 'totals'>): string {
  const tokens = `${formatCount(tokensOf(usage))} tokens`;
  return [plural(steps, 'attempt'), formatDuration(duration_ms), tokens, describeCost(usage)].join(', ');
}

function detailOf(task: Task): string | null {
  if (task.proof === 'stale') return 'its checks fail, it was edited, or a task it needs was reverted';
  if (task.proof !== 'unverified') return hasFailed(task) ? task.result : task.note;
  if (task.landed === null)
    return `marked done by you${task.change && !isEmpty(task.change) ? ', with its work in no commit' : ''}`;
  return task.evidence ?? 'no check fails without it';
}

function nextSteps(project: Project): Summary['next'] {
  const { tasks } = project.plan;
  const next = openQuestions(project).map(({ id, task_id, text, topic }) => ({
    what: `${task_id === null ? '' : `#${task_id} `}${oneLine(text, 600)}`,
    command: kindOf({ topic }) === 'question' ? `cloop answer ${id} "…"` : `cloop approve ${id}, or cloop reject ${id}`,
  }));
  for (const id of waitingWorkers(project))
    next.push({ what: `#${id} Its worker waits for you in its terminal`, command: 'cloop tui' });
  const onceLanded = project.last_end?.once_landed;
  if (hasWorkToLand(project))
    next.push({ what: 'Bring the finished work to your branch', command: landCommand(project) });
  if (onceLanded?.kind === 'complete' && tasks.every(isSettled)) return next;
  const failure = tasks.find(hasFailed);
  if (failure && project.loop === null) {
    const canGoOn = [...taskStates(project).values()].some(({ display }) => display === 'ready');
    if (canGoOn) next.push({ what: 'Continue with the other tasks', command: 'cloop run' });
    next.push({ what: 'See what went wrong', command: `cloop task show ${failure.id}` });
    if (failure.result?.startsWith(VETO))
      next.push({ what: 'Land it over the judge', command: `cloop task accept ${failure.id}` });
    next.push({ what: 'Try the failed tasks again', command: 'cloop run --retry-failed' });
  } else if (project.max_steps !== null && project.totals.steps >= project.max_steps && project.status === 'paused') {
    next.push({ what: 'Raise the attempt limit, and continue', command: 'cloop run --add-steps 10' });
  } else if (project.status !== 'complete') {
    const goOn = isFinished(project) ? 'Run the final checks' : 'Continue';
    next.push({ what: project.status === 'initialized' ? 'Start' : goOn, command: 'cloop run' });
  } else if (project.last_end?.kind === 'failed' || tasks.some(({ proof }) => proof === 'stale')) {
    next.push({ what: 'Check again, and repair what fails', command: 'cloop run' });
  } else {
    if (project.queue?.length) next.push({ what: 'Start the queued goal', command: 'cloop run' });
    next.push({ what: 'Read the proof', command: 'cloop report' });
    next.push({ what: 'Start the next goal', command: 'cloop tui' });
  }
  return next;
}
