import { AwakeTimer } from '../../state/model/common/awake-timer.ts';
import { formatDuration, listSome, trimMiddle } from '../../state/model/common/text.ts';
import { passed } from '../../state/model/plan/check.ts';
import { findProgress, type Project, patchProgress, patchTask } from '../../state/model/project.ts';
import { isBuildOutput, type Outside } from '../../state/model/proof/change.ts';
import type { Happening } from '../../state/model/run/journal.ts';
import { msLeft } from '../../state/model/run/outage.ts';
import type { Mark, Progress } from '../../state/model/run/saved-work.ts';
import { type Hearing, hearWorker } from '../gates/claim.ts';
import { REMARK, type Ruling } from '../gates/result.ts';
import { unstack } from '../landing/stack.ts';
import type { CaughtUp, Collected, WorkerResult } from '../ports.ts';
import { endForError } from '../run/endings.ts';
import { Meter, type MeterOptions } from '../run/spending.ts';
import { launch } from './launch.ts';
import type { Assignment } from './task-run.ts';

const LOGGED_OUTPUT = 16_000;
const MOST_OUTSIDE = 100;

type Step = Omit<Extract<Happening, { type: 'step.started' }>, 'type'>;

/** One attempt. Stopped or not, it ends with the worker gone and its change and its cost on record. */
export async function work(job: Assignment, signal: AbortSignal): Promise<Ruling> {
  const { store, panes } = job.ports;
  const limit = job.run.limit();
  if (limit) return { kind: 'halt', end: limit };
  if (msLeft(store.project().outages[job.seat.worker], job.ports.now().getTime()) > 0) return { kind: 'defer' };
  job.run.steps++;
  await unstack(job, signal);
  job.isAlone = false;
  job.rewrites = 0;
  job.roundsOfEdits = 0;

  const [begun, meter] = await Promise.all([job.workspace.files.begin(job.ref, job.progress.change), meterFor(job)]);
  const { change: before, mark } = begun;
  signal.throwIfAborted();
  const undoMeddling = store.protect({ settings: job.run.policy.in_place });
  const step = openStep(job, patchProgress(store.project(), job.seat, caughtUp(job, begun)), mark);
  job.step = step.step;
  const time = timeLimit(job);
  const overdue = new AbortController();
  const countdown = new AwakeTimer(time.left_ms, () => overdue.abort());
  const told = new AbortController();
  job.run.interruptions.set(job.seat, () => told.abort());
  const lost = job.workspace.exec.remote?.lost;
  const stop = AbortSignal.any([signal, overdue.signal, meter.signal, told.signal, ...(lost ? [lost] : [])]);
  const launched = await launch(job, step, { countdown, onSpend: meter.count }, stop).finally(() => {
    job.run.interruptions.delete(job.seat);
    job.noteAttemptEnd();
    undoMeddling();
  });
  // Whatever the worker said, the last of its files may not have arrived.
  const result: WorkerResult = lost?.aborted ? { ...launched, ending: { kind: 'stopped' } } : launched;
  store.saveSoon(keepSpent(job, meter.close(result), meter.spent));

  const collected = await job.workspace.files.collect(job.ref, mark);
  const { change, notes, uncommittable } = collected;
  const log = await panes.log(job.pane);
  const timeout = overdue.signal.aborted ? time.reason : null;
  const hearing = hearWorker(
    result.ending,
    { idle: change.tree === before.tree, timeout, output: log.text },
    job.ports.redact,
  );
  if (hearing.outcome === 'refused') job.run.steps--;
  const claim =
    hearing.outcome === 'claimed' && job.isCurrent && !uncommittable
      ? { step: step.step, summary: hearing.summary }
      : null;
  const worked_ms = job.progress.worked_ms + (job.isCurrent ? countdown.spent_ms : 0);

  store.saveTerminalLog(step.step, log.styled);
  const output = trimMiddle(log.text.trim(), LOGGED_OUTPUT);
  store.save(
    patchProgress(counted(job, hearing, countdown.spent_ms), job.seat, {
      ...caughtUp(job, collected),
      attempt: null,
      outside: outsideAfter(job, collected),
      claim,
      worked_ms,
    }),
    {
      type: 'step.ended',
      ...step,
      outcome: hearing.outcome,
      output,
      exit_code: result.exit_code,
      duration_ms: countdown.spent_ms,
      ...meter.spent,
    },
    ...[...notes, ...noteOnOutside(collected), ...hearing.warnings].map(
      (text) => ({ type: 'notice', level: 'warning', message: `#${step.task_id} ${text}` }) as const,
    ),
  );
  if (hearing.outcome === 'stopped' && !signal.aborted) lost?.throwIfAborted();
  if (uncommittable) return { kind: 'breach', setback: { reason: uncommittable } };
  if (hearing.outcome === 'stopped' && meter.signal.aborted && !signal.aborted)
    return { kind: 'halt', end: job.run.spendingLimit() ?? endForError(meter.signal.reason) };
  const wasTold = hearing.outcome === 'stopped' && told.signal.aborted;
  if ((hearing.outcome === 'stopped' && !wasTold) || hearing.outcome === 'refused' || signal.aborted)
    return hearing.ruling;
  const problem = await job.workspace.files.installDependencies(change, job.pane, signal);
  if (wasTold || (job.hasUnheardRemark && hearing.outcome !== 'timed_out')) return REMARK;
  if (problem === null || hearing.ruling.kind !== 'pass') return hearing.ruling;
  return { kind: 'setback', setback: { reason: 'The set-up fails with this change.', output: problem } };
}

/**
 * A red verdict on the base excuses a project check and proves a task's, so it does not outlive an edit of the base. A
 * green one does: taken again, it would see what the worker has written to ignored files.
 */
function caughtUp({ progress }: Assignment, { change, edited }: CaughtUp): Partial<Progress> {
  const green = Object.entries(progress.baseline).filter(([, verdict]) => passed(verdict));
  return edited ? { change, baseline: Object.fromEntries(green) } : { change };
}

/** In place nothing is undone, so what earlier attempts wrote is still there. */
function outsideAfter({ progress, run }: Assignment, { outside }: Collected): Outside | undefined {
  const earlier = run.policy.in_place ? (progress.outside?.paths ?? []) : [];
  const paths = [...new Set([...(outside?.paths ?? []), ...earlier])].slice(0, MOST_OUTSIDE);
  return paths.length > 0 ? { paths, kept_in: outside?.kept_in ?? null } : undefined;
}

function noteOnOutside({ outside }: Collected): string[] {
  const files = outside?.paths.filter((path) => !isBuildOutput(path)) ?? [];
  return outside?.kept_in
    ? [
        `Ignored files are no part of a change, so the checks run without what the worker wrote to ${listSome(files)}. That is kept in ${outside.kept_in}.`,
      ]
    : [];
}

function meterFor(job: Assignment): Promise<Meter> {
  const { task_id: id, serial, worker: backend } = job.seat;
  const keep: MeterOptions['keep'] = (project, spent) => keepSpent(job, project, spent);
  return Meter.open(job.run, { backend, owner: { id, serial }, reportsCost: job.worker.reportsCost, keep });
}

function keepSpent({ seat }: Assignment, project: Project, spent: Meter['spent']): Project {
  const attempt = findProgress(project, seat)?.attempt;
  return attempt ? patchProgress(project, seat, { attempt: { ...attempt, spent } }) : project;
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
  const next = {
    ...patchTask(project, id, (task) => ({ steps: [...task.steps, step.step] })),
    counters: { ...project.counters, step: step.step },
    totals: { ...project.totals, steps: project.totals.steps + 1 },
  };
  job.ports.store.save(patchProgress(next, job.seat, { attempt, claim: null, waiver: undefined }), {
    type: 'step.started',
    ...step,
  });
  return step;
}

/** A task's own limit counts all its attempts together. Without one, `worker.timeout` bounds each attempt. */
function timeLimit({ task, progress, run, ports }: Assignment): { left_ms: number; reason: string } {
  const minutes = task.max_minutes ?? ports.store.project().max_minutes;
  if (minutes === null) {
    const { attempt_ms } = run.policy;
    return { left_ms: attempt_ms, reason: `The attempt ran past worker.timeout (${formatDuration(attempt_ms)}).` };
  }
  const reason = `The task ran past its time limit of ${formatDuration(minutes * 60_000)}. Raise it with: cloop task edit ${task.id} --max-minutes N`;
  return { left_ms: minutes * 60_000 - progress.worked_ms, reason };
}

/** A refusal spends neither an attempt nor a step. */
function counted(job: Assignment, { outcome }: Hearing, duration_ms: number): Project {
  const { task_id: id, serial } = job.seat;
  const spent = job.isCurrent && outcome !== 'stopped' && outcome !== 'refused';
  const project = job.ports.store.project();
  const totals = { ...project.totals, steps: project.totals.steps - Number(outcome === 'refused') };
  return patchTask({ ...project, totals }, id, (task) =>
    task.serial === serial
      ? { attempts: task.attempts + Number(spent), duration_ms: task.duration_ms + duration_ms }
      : {},
  );
}
