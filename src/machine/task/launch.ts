import type { AwakeTimer } from '../../state/model/common/awake-timer.ts';
import { LostBox } from '../../state/model/common/errors.ts';
import { oneLine } from '../../state/model/common/text.ts';
import { findProgress, patchProgress } from '../../state/model/project.ts';
import { NO_USAGE } from '../../state/model/run/usage.ts';
import type { OnSpend, WorkerJob, WorkerResult } from '../ports.ts';
import { workerPrompt } from '../prompts/worker.ts';
import { clearOutages, recordOutage, willPass } from '../run/outages.ts';
import { learningsFor } from '../supervisor/learning.ts';
import type { Assignment } from './task-run.ts';

/** A provider that has not refused a worker by now is serving again, and the others need not wait for it to finish. */
const PROBE_MS = 30_000;

/** Briefs the worker and runs it. What it found of its provider is noted. */
export async function launch(
  job: Assignment,
  { step, attempt }: { step: number; attempt: number },
  { countdown, onSpend }: { countdown: AwakeTimer; onSpend: OnSpend },
  signal: AbortSignal,
): Promise<WorkerResult> {
  const { store, panes, library } = job.ports;
  const { task, pane, workspace, worker, seat } = job;
  const prompt = brief(job);
  store.saveSoon(patchProgress(store.project(), seat, { remarks_heard: task.annotations.length }));
  store.savePrompt(step, prompt);
  panes.say(pane, `Attempt ${attempt} with ${worker.label}`);
  panes.restartLog(pane);

  const takeover = new AbortController();
  job.run.takeovers.set(pane, () => {
    takeover.abort();
    job.show({ can_take_over: false });
  });
  job.show({ attempt, activity: '', can_take_over: worker.canTakeOver });

  const probed = store.project().outages[seat.worker];
  const served = (): void => clearOutages(store, (outage) => outage === probed);
  const probe = probed && setTimeout(served, PROBE_MS);
  const returnTools = task.kind === 'tool' ? library.lendTools(workspace.files.dir) : null;
  countdown.run();
  let result: WorkerResult;
  try {
    const request = { ...linkTo(job, countdown), attempt, prompt, onSpend, takeover: takeover.signal };
    result = await worker.run(request, workspace.exec, signal);
  } catch (error) {
    if (!(error instanceof LostBox)) throw error;
    result = { ending: { kind: 'stopped' }, usage: NO_USAGE, exit_code: null };
  } finally {
    countdown.hold();
    clearTimeout(probe);
    job.run.takeovers.delete(pane);
    job.show({ needs_you: false, held: false, can_take_over: false, activity: '' });
    returnTools?.();
  }
  const { ending } = result;
  if (ending.kind === 'refused' && willPass(ending.refusal)) recordOutage(job.ports, seat.worker, ending.refusal);
  else if (ending.kind !== 'stopped') served();
  return result;
}

function brief(job: Assignment): string {
  const { task, progress, ports, seat } = job;
  const learnings = learningsFor(ports, task);
  if (learnings.length + progress.carried.length > 0) job.update({ carried: learnings.map(({ id }) => id) });
  const projectChecks = job.projectChecks();
  return ports.redact(workerPrompt(job.run, { task, worker: seat.worker, projectChecks, learnings, progress }));
}

function linkTo(job: Assignment, countdown: AwakeTimer): Omit<WorkerJob, 'attempt' | 'prompt'> {
  const { task, pane, seat, progress } = job;
  const { files } = job.workspace;
  return {
    task: { id: task.id, title: task.title },
    pane,
    env: files.workerEnv,
    showAsWorktree: () => files.showAsWorktree(),
    read_only: task.kind === 'evaluate',
    conversation: progress.conversation?.worker === seat.worker ? progress.conversation.id : null,
    onConversation: (id) => job.isCurrent && job.update({ conversation: { worker: seat.worker, id } }),
    onActivity: (text) => job.show({ activity: oneLine(job.ports.redact(text), 200) }),
    onWaiting(wait) {
      const waiting = wait !== null;
      countdown[waiting ? 'hold' : 'run']();
      job.show({ needs_you: waiting, held: wait === 'held', ...(wait === 'held' && { activity: '' }) });
      const { store } = job.ports;
      const attempt = findProgress(store.project(), seat)?.attempt;
      if (!attempt) return;
      store.saveSoon(patchProgress(store.project(), seat, { attempt: { ...attempt, needs_you: waiting } }));
      if (wait === 'dialog' && !attempt.needs_you)
        store.note({ type: 'worker.waiting', task_id: task.id, title: task.title });
    },
  };
}
