import { AwakeTimer } from '../../state/model/common/awake-timer.ts';
import { formatDuration, listSome, trimMiddle } from '../../state/model/common/text.ts';
import { passed } from '../../state/model/plan/check.ts';
import { isBuildOutput, type Outside } from '../../state/model/proof/change.ts';
import { msLeft } from '../../state/model/run/outage.ts';
import type { Mark, SavedWork } from '../../state/model/run/saved-work.ts';
import type { AttemptEnded, AttemptStarted } from '../../state/model/transitions/attempt.ts';
import { endAttempt, startAttempt } from '../../state/model/transitions/attempt.ts';
import { checkClaim } from '../gates/claim.ts';
import { type GateResult, REMARK } from '../gates/result.ts';
import { unstack } from '../landing/stack.ts';
import type { CaughtUp, Collected, WorkerResult } from '../ports.ts';
import { endForError } from '../run/endings.ts';
import { Meter } from '../run/spending.ts';
import { launch } from './launch.ts';
import type { TaskRun } from './task-run.ts';

const LOGGED_OUTPUT = 16_000;
const MOST_OUTSIDE = 100;

/** Runs one attempt. Even if it is stopped, it ends with the worker gone and its change and cost saved. */
export async function work(taskRun: TaskRun, signal: AbortSignal): Promise<GateResult> {
  const { store, panes } = taskRun.ports;
  const limit = taskRun.run.limit();
  if (limit) return { kind: 'halt', end: limit };
  if (msLeft(store.project().outages[taskRun.placement.worker], taskRun.ports.now().getTime()) > 0)
    return { kind: 'defer' };
  taskRun.run.steps++;
  await unstack(taskRun, signal);
  taskRun.isAlone = false;
  taskRun.rewrites = 0;
  taskRun.roundsOfEdits = 0;

  const [begun, meter] = await Promise.all([
    taskRun.workspace.files.begin(taskRun.ref, taskRun.saved.change),
    meterFor(taskRun),
  ]);
  const { change: before, mark } = begun;
  signal.throwIfAborted();
  const undoMeddling = store.protect({ settings: taskRun.run.policy.in_place });
  const started = beginAttempt(taskRun, caughtUp(taskRun, begun), mark);
  taskRun.step = started.step;

  const time = timeLimit(taskRun);
  const overdue = new AbortController();
  const countdown = new AwakeTimer(time.left_ms, () => overdue.abort());
  const told = new AbortController();
  taskRun.run.interruptions.set(taskRun.placement, () => told.abort());
  const lost = taskRun.workspace.exec.remote?.lost;
  const stop = AbortSignal.any([signal, overdue.signal, meter.signal, told.signal, ...(lost ? [lost] : [])]);
  const launched = await launch(taskRun, started, { countdown, onSpend: meter.count }, stop).finally(() => {
    taskRun.run.interruptions.delete(taskRun.placement);
    taskRun.noteAttemptEnd();
    undoMeddling();
  });
  // If the box was lost, ignore the worker's claim: its last files may not have arrived.
  const result: WorkerResult = lost?.aborted ? { ...launched, ending: { kind: 'stopped' } } : launched;
  meter.close(result);

  const collected = await taskRun.workspace.files.collect(taskRun.ref, mark);
  const { change, notes, uncommittable } = collected;
  const log = await panes.log(taskRun.pane);
  const timeout = overdue.signal.aborted ? time.reason : null;
  const claimResult = checkClaim(
    result.ending,
    { idle: change.tree === before.tree, timeout, output: log.text },
    taskRun.ports.redact,
  );
  const { outcome, summary, warnings } = claimResult;
  if (outcome === 'refused') taskRun.run.steps--;
  const claim = outcome === 'claimed' && !uncommittable ? { step: started.step, summary } : null;
  const ended: AttemptEnded = {
    ...started,
    type: 'step.ended',
    outcome,
    output: trimMiddle(log.text.trim(), LOGGED_OUTPUT),
    exit_code: result.exit_code,
    duration_ms: countdown.spent_ms,
    ...meter.spent,
  };
  store.saveTerminalLog(started.step, log.styled);
  store.update(endAttempt, taskRun.placement, ended, {
    work: { ...caughtUp(taskRun, collected), outside: outsideAfter(taskRun, collected), claim },
    warnings: [...notes, ...noteOnOutside(collected), ...warnings],
  });

  if (outcome === 'stopped' && !signal.aborted) lost?.throwIfAborted();
  if (uncommittable) return { kind: 'breach', setback: { reason: uncommittable } };
  if (outcome === 'stopped' && meter.signal.aborted && !signal.aborted)
    return { kind: 'halt', end: taskRun.run.spendingLimit() ?? endForError(meter.signal.reason) };
  const wasTold = outcome === 'stopped' && told.signal.aborted;
  if ((outcome === 'stopped' && !wasTold) || outcome === 'refused' || signal.aborted) return claimResult.result;
  const problem = await taskRun.workspace.files.installDependencies(change, taskRun.pane, signal);
  if (wasTold || (taskRun.hasUnheardRemark && outcome !== 'timed_out')) return REMARK;
  if (problem === null || claimResult.result.kind !== 'pass') return claimResult.result;
  return { kind: 'setback', setback: { reason: 'The set-up fails with this change.', output: problem } };
}

/**
 * When the base is edited, its red verdicts are dropped, since they excuse a project check or prove a task's. Green
 * ones are kept, since running them again would see what the worker has written to ignored files.
 */
function caughtUp({ saved }: TaskRun, { change, edited }: CaughtUp): Partial<SavedWork> {
  const green = Object.entries(saved.baseline).filter(([, verdict]) => passed(verdict));
  return edited ? { change, baseline: Object.fromEntries(green) } : { change };
}

/** In place nothing is undone, so what earlier attempts wrote is still there. */
function outsideAfter({ saved, run }: TaskRun, { outside }: Collected): Outside | undefined {
  const earlier = run.policy.in_place ? (saved.outside?.paths ?? []) : [];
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

function meterFor({ run, placement, worker }: TaskRun): Promise<Meter> {
  const owner = { id: placement.task_id, serial: placement.serial };
  return Meter.open(run, {
    backend: placement.worker,
    owner,
    reportsCost: worker.reportsCost,
    spender: { lane: placement },
  });
}

function beginAttempt(taskRun: TaskRun, work: Partial<SavedWork>, mark: Mark): AttemptStarted {
  const { store, now } = taskRun.ports;
  const started: AttemptStarted = {
    type: 'step.started',
    task_id: taskRun.task.id,
    title: taskRun.task.title,
    step: store.project().counters.step + 1,
    attempt: taskRun.nextAttempt,
    worker: taskRun.worker.name,
  };
  store.update(startAttempt, taskRun.placement, started, { work, mark, now: now() });
  return started;
}

/** A task's own limit counts all its attempts together. Without one, `worker.timeout` bounds each attempt. */
function timeLimit({ task, saved, run, ports }: TaskRun): { left_ms: number; reason: string } {
  const minutes = task.max_minutes ?? ports.store.project().max_minutes;
  if (minutes === null) {
    const { attempt_ms } = run.policy;
    return { left_ms: attempt_ms, reason: `The attempt ran past worker.timeout (${formatDuration(attempt_ms)}).` };
  }
  const reason = `The task ran past its time limit of ${formatDuration(minutes * 60_000)}. Raise it with: cloop task edit ${task.id} --max-minutes N`;
  return { left_ms: minutes * 60_000 - saved.worked_ms, reason };
}
