import type { Happening } from '../../state/model/journal.ts';
import type { Mark } from '../../state/model/progress.ts';
import { type Project, patchProgress, patchTask } from '../../state/model/project.ts';
import { formatDuration, oneLine, trimMiddle } from '../../state/model/text.ts';
import { addUsage } from '../../state/model/usage.ts';
import { type Hearing, hearWorker } from '../gates/claim.ts';
import type { WorkerResult } from '../ports.ts';
import { workerPrompt } from '../prompts/worker.ts';
import type { Assignment } from './assignment.ts';
import { Countdown } from './countdown.ts';
import type { Ruling } from './ruling.ts';

const LOGGED_OUTPUT = 16_000;

type Step = Omit<Extract<Happening, { type: 'step.started' }>, 'type'>;

/** One attempt. Stopped or not, it ends with the worker gone and its change and its cost on record. */
export async function work(job: Assignment, signal: AbortSignal): Promise<Ruling> {
  const { store, panes } = job.ports;
  const limit = job.run.stepLimit();
  if (limit) return { kind: 'halt', end: limit };
  job.run.takeStep();

  const { change: before, mark } = await job.workspace.begin(job.ref, job.progress.change);
  signal.throwIfAborted();
  const step = openStep(job, patchProgress(store.project(), job.seat, { change: before }), mark);
  job.step = step.step;
  const time = timeLimit(job);
  const countdown = new Countdown(time.left_ms);
  const result = await runWorker(job, step, countdown, signal);

  const { change, notes } = await job.workspace.collect(job.ref, mark);
  const log = await panes.log(job.pane);
  const timeout = countdown.signal.aborted ? time.reason : null;
  const hearing = hearWorker(
    result.ending,
    { idle: change.tree === before.tree, timeout, output: log.text },
    job.ports.redact,
  );
  const claim = hearing.outcome === 'claimed' && job.isCurrent ? { step: step.step, summary: hearing.summary } : null;
  const worked_ms = job.progress.worked_ms + (job.isCurrent ? countdown.spent_ms : 0);

  store.saveTerminalLog(step.step, log.styled);
  const output = trimMiddle(log.text.trim(), LOGGED_OUTPUT);
  const { exit_code, usage } = result;
  store.save(
    patchProgress(charged(job, hearing, result, countdown.spent_ms), job.seat, {
      change,
      attempt: null,
      claim,
      worked_ms,
    }),
    {
      type: 'step.ended',
      ...step,
      outcome: hearing.outcome,
      output,
      exit_code,
      duration_ms: countdown.spent_ms,
      usage,
    },
    ...[...notes, ...hearing.warnings].map(
      (text) => ({ type: 'notice', level: 'warning', message: `#${step.task_id} ${text}` }) as const,
    ),
  );
  return hearing.ruling;
}

function openStep(job: Assignment, project: Project, mark: Mark): Step {
  const { id, title } = job.task;
  const step: Step = {
    task_id: id,
    title,
    step: project.counters.step + 1,
    attempt: job.nextAttempt,
    worker: job.worker.name,
  };
  const attempt = { step: step.step, worker: step.worker, started_at: job.ports.now().toISOString(), mark };
  const counted = {
    ...patchTask(project, id, (task) => ({ steps: [...task.steps, step.step] })),
    counters: { ...project.counters, step: step.step },
    totals: { ...project.totals, steps: project.totals.steps + 1 },
  };
  job.ports.store.save(patchProgress(counted, job.seat, { attempt, claim: null }), { type: 'step.started', ...step });
  return step;
}

/** The task's own limit counts all its attempts together; `worker.timeout` bounds each one. */
function timeLimit({ task, progress, run, ports }: Assignment): { left_ms: number; reason: string } {
  const minutes = task.max_minutes ?? ports.store.project().max_minutes;
  if (minutes === null) {
    const { attempt_ms } = run.policy;
    return { left_ms: attempt_ms, reason: `The attempt ran past worker.timeout (${formatDuration(attempt_ms)}).` };
  }
  const reason = `The task ran past its time limit of ${formatDuration(minutes * 60_000)}. Raise it with: cloop task edit ${task.id} --max-minutes N`;
  return { left_ms: minutes * 60_000 - progress.worked_ms, reason };
}

async function runWorker(
  job: Assignment,
  step: Step,
  countdown: Countdown,
  signal: AbortSignal,
): Promise<WorkerResult> {
  const { store, panes, redact } = job.ports;
  const { task, pane, workspace } = job;
  const gating = job.projectChecks().filter((check) => check.when !== 'final');
  const prompt = redact(workerPrompt(store.project(), task, gating, job.progress));
  store.savePrompt(step.step, prompt);
  panes.say(pane, `Attempt ${step.attempt} with ${job.worker.label}`);
  panes.restartLog(pane);
  job.show({ attempt: step.attempt, worker: step.worker, activity: '' });

  const onActivity = (text: string): void => job.show({ activity: oneLine(redact(text), 200) });
  const onWaiting = (waiting: boolean): void => {
    countdown[waiting ? 'hold' : 'run']();
    job.show({ needs_you: waiting });
  };
  const undoMeddling = store.protect({ settings: workspace.kind === 'in_place' });
  countdown.run();
  try {
    const request = {
      task: { id: task.id, title: task.title },
      attempt: step.attempt,
      prompt,
      pane,
      onActivity,
      onWaiting,
    };
    return await workspace.runWorker(job.worker, request, AbortSignal.any([signal, countdown.signal]));
  } finally {
    countdown.hold();
    job.show({ needs_you: false, activity: '' });
    undoMeddling();
  }
}

function charged(job: Assignment, { outcome }: Hearing, { usage }: WorkerResult, duration_ms: number): Project {
  const project = job.ports.store.project();
  const spent = job.isCurrent && outcome !== 'stopped' && outcome !== 'refused';
  const totals = { ...project.totals, usage: addUsage(project.totals.usage, usage) };
  return patchTask({ ...project, totals }, job.seat.task_id, (task) =>
    task.serial === job.seat.serial
      ? {
          attempts: task.attempts + Number(spent),
          usage: addUsage(task.usage, usage),
          duration_ms: task.duration_ms + duration_ms,
        }
      : {},
  );
}
