/** Puts on record what the task chart has decided. */

import { failed, LostBox } from '../../state/model/common/errors.ts';
import { trimMiddle } from '../../state/model/common/text.ts';
import { isOpen, lanesOf, withLesson } from '../../state/model/plan/task.ts';
import { addQuestion, findProgress, openQuestions, patchProgress, patchTask } from '../../state/model/project.ts';
import { type Setback, withoutMerge } from '../../state/model/run/saved-work.ts';
import { warn } from '../effects.ts';
import type { Ruling } from '../gates/result.ts';
import { isAbandoned, retire } from '../landing/shelf.ts';
import { runHook } from '../run/hooks.ts';
import { askedIn } from '../steering/questions.ts';
import { drawLesson, hasLesson, rateLearnings } from '../supervisor/learning.ts';
import type { Tally, TaskContext } from './chart.ts';
import type { Assignment } from './task-run.ts';

/** Of a failing check's output, in the pane. */
const SHOWN_LINES = 12;
const LONGEST_FAILURE = 2000;
const MOST_LOSSES = 3;

export function recordSetback(job: Assignment, { ruling, evidence }: TaskContext): Tally {
  const { store, panes } = job.ports;
  const { progress, task } = job;
  const setback = setbackOf(ruling);
  const clashed = ruling.kind === 'clash';
  const tally = { failures: progress.failures + Number(!clashed), clashes: progress.clashes + Number(clashed) };
  if (job.judgedStep !== null) store.saveVerdicts(job.judgedStep, { evidence, setback });
  if (setback.command && setback.output)
    panes.say(job.pane, setback.output.trim().split('\n').slice(-SHOWN_LINES).join('\n'));
  panes.say(job.pane, `Not done: ${setback.reason}`);
  // A clash is about the order in which work landed, and says nothing of the worker or of what it was told.
  if (!clashed) rateLearnings(job.ports, progress.carried, false);
  const teaches = !clashed && job.run.policy.learns;
  const lesson = [setback.reason, setback.output].filter(Boolean).join('\n');
  const taught = teaches ? patchTask(store.project(), task.id, (each) => withLesson(each, lesson)) : store.project();
  const project = patchProgress(taught, job.seat, { ...tally, setback, claim: null, conversation: null, carried: [] });
  store.save(project, { type: 'task.setback', task_id: task.id, title: task.title, reason: setback.reason });
  return tally;
}

export function recordQuestion(job: Assignment, { ruling, evidence }: TaskContext): void {
  if (ruling.kind !== 'ask') throw new Error(`A ${ruling.kind} holds no question`);
  const { store, panes } = job.ports;
  const { task_id, lane } = job.seat;
  if (evidence && job.judgedStep !== null) store.saveVerdicts(job.judgedStep, { evidence, setback: null });
  const before = store.project();
  const diff = ruling.question.diff ? job.ports.redact(ruling.question.diff) : null;
  const project = addQuestion(before, { ...ruling.question, diff, task_id, lane });
  panes.say(job.pane, `Waiting for you: ${ruling.question.text}`);
  store.save(project, ...askedIn(before, project));
}

/** Any other error is thrown again. So is a loss that keeps happening, since it then has a cause. */
export function afterLoss(job: Assignment, error: unknown): Ruling {
  if (!(error instanceof LostBox)) throw error;
  if (++job.losses > MOST_LOSSES)
    throw failed(
      `The container or job of task ${job.task.id} keeps failing. ${error.message} Put that right, then: cloop run`,
    );
  const message = `#${job.task.id} lost its container or job, and goes on in another. ${error.message}`;
  job.ports.panes.say(job.pane, message);
  warn(job.ports.store, message);
  return { kind: 'lost' };
}

/** The lane has failed for good, and with the last of its lanes, so has the task. */
export function recordFailure(job: Assignment, { ruling }: TaskContext): void {
  const { store, now } = job.ports;
  const { id, title, lost } = job.task;
  if (lanesOf(job.task).length > 1) {
    store.save(patchTask(store.project(), id, () => ({ lost: [...lost, job.seat.lane] })));
    return;
  }
  const { reason, output } = setbackOf(ruling);
  const status = ruling.kind === 'timeout' ? 'timed_out' : 'failed';
  const project = patchTask(store.project(), id, () => ({
    status,
    result: reason,
    failure_output: output ? trimMiddle(output.trim(), LONGEST_FAILURE) : null,
    race: [],
    lost: [],
    finished_at: now().toISOString(),
  }));
  store.save(project, { type: 'task.failed', task_id: id, title, reason });
}

/** What follows a task that is over. None of it can change how the task stands. */
export async function wrapUp(job: Assignment, signal: AbortSignal): Promise<void> {
  const { run, task, pane } = job;
  if (isOpen(task)) return;
  const failure = await runHook(run, 'post_task', { pane, task }, signal);
  if (failure) warn(job.ports.store, `#${task.id} ${failure.message}`);
  if (!run.policy.learns || !hasLesson(task) || run.spendingLimit()) return;
  job.show({ activity: 'Drawing a lesson' });
  await drawLesson(run, task, signal);
}

/** Waits for all that the lane started, then clears away work that nobody will carry on with. */
export async function leave(job: Assignment): Promise<void> {
  const { store, panes } = job.ports;
  try {
    await job.inFlight.settled();
    job.ticket?.leave('dropped');
    const left = findProgress(store.project(), job.seat);
    // A comment on the diff of an open question goes by that diff's lines.
    const isAsked = openQuestions(store.project()).some(({ task_id }) => task_id === job.seat.task_id);
    if (left?.unmerged && !isAsked) job.update(withoutMerge(left));
    await job.run.shelving(async () => {
      const progress = findProgress(store.project(), job.seat);
      if (progress && !progress.attempt && isAbandoned(store.project(), progress)) await retire(job.ports, progress);
    });
    // Saved once more, now with the checks that followed the worker.
    if (job.step !== null) store.saveTerminalLog(job.step, (await panes.log(job.pane)).styled);
  } finally {
    job.releaseWorkspace();
    job.hide();
  }
}

function setbackOf(ruling: Ruling): Setback {
  if ('setback' in ruling) return ruling.setback;
  throw new Error(`A ${ruling.kind} is no setback`);
}
