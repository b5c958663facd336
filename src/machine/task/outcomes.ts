/** Puts on record what the task chart has decided. */
import type { Setback } from '../../state/model/progress.ts';
import { addQuestion, findProgress, patchProgress, patchTask } from '../../state/model/project.ts';
import { lanesOf } from '../../state/model/task.ts';
import { askedIn } from '../questions.ts';
import { isAbandoned, retire } from '../shelf.ts';
import type { Assignment } from './assignment.ts';
import type { Tally, TaskContext } from './chart.ts';
import type { Ruling } from './ruling.ts';

export function recordSetback(job: Assignment, { ruling, evidence }: TaskContext): Tally {
  const { store, panes } = job.ports;
  const { progress, task } = job;
  const setback = setbackOf(ruling);
  const clashed = ruling.kind === 'clash';
  const tally = { failures: progress.failures + Number(!clashed), clashes: progress.clashes + Number(clashed) };
  if (job.judgedStep !== null) store.saveVerdicts(job.judgedStep, { evidence, setback });
  panes.say(job.pane, `Not done: ${setback.reason}`);
  const project = patchProgress(store.project(), job.seat, { ...tally, setback, claim: null });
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

/** The lane has failed for good, and with the last of its lanes, so has the task. */
export function recordFailure(job: Assignment, { ruling }: TaskContext): void {
  const { store, now } = job.ports;
  const { id, title, lost } = job.task;
  if (lanesOf(job.task).length > 1) {
    store.save(patchTask(store.project(), id, () => ({ lost: [...lost, job.seat.lane] })));
    return;
  }
  const { reason } = setbackOf(ruling);
  const status = ruling.kind === 'timeout' ? 'timed_out' : 'failed';
  const project = patchTask(store.project(), id, () => ({
    status,
    result: reason,
    race: [],
    lost: [],
    finished_at: now().toISOString(),
  }));
  store.save(project, { type: 'task.failed', task_id: id, title, reason });
}

/** Waits for all that the lane started, then clears away work that nobody will carry on with. */
export async function leave(job: Assignment): Promise<void> {
  const { store, panes } = job.ports;
  try {
    await job.inFlight.settled();
    await job.run.shelving(async () => {
      const progress = findProgress(store.project(), job.seat);
      if (progress && !progress.attempt && isAbandoned(store.project(), progress)) await retire(job.ports, progress);
    });
    // Saved once more, now with the checks that followed the worker.
    if (job.step !== null) store.saveTerminalLog(job.step, (await panes.log(job.pane)).styled);
  } finally {
    job.hide();
  }
}

function setbackOf(ruling: Ruling): Setback {
  if ('setback' in ruling) return ruling.setback;
  throw new Error(`A ${ruling.kind} is no setback`);
}
