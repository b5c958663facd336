import type { AwakeTimer } from '../../state/model/common/awake-timer.ts';
import { LostBox } from '../../state/model/common/errors.ts';
import { oneLine } from '../../state/model/common/text.ts';
import { findSavedWork } from '../../state/model/project.ts';
import { NO_USAGE } from '../../state/model/run/usage.ts';
import { recordRemarksHeard, recordWorkerWaiting } from '../../state/model/transitions/attempt.ts';
import { clearOutages } from '../../state/model/transitions/run.ts';
import type { OnSpend, WorkerRequest, WorkerResult } from '../ports.ts';
import { workerPrompt } from '../prompts/worker.ts';
import { noteRefusal, willPass } from '../run/outages.ts';
import { learningsFor } from '../supervisor/learning.ts';
import type { TaskRun } from './task-run.ts';

/** If a provider has not refused a worker within this time, its outage is over and other workers can start. */
const PROBE_MS = 30_000;

/** Builds the prompt and runs the worker. Records whether its provider refused it or served it. */
export async function launch(
  taskRun: TaskRun,
  { step, attempt }: { step: number; attempt: number },
  { countdown, onSpend }: { countdown: AwakeTimer; onSpend: OnSpend },
  signal: AbortSignal,
): Promise<WorkerResult> {
  const { store, panes, library } = taskRun.ports;
  const { task, pane, workspace, worker, placement } = taskRun;
  const prompt = brief(taskRun);
  store.update(recordRemarksHeard, placement, task.annotations.length);
  store.savePrompt(step, prompt);
  panes.say(pane, `Attempt ${attempt} with ${worker.label}`);
  panes.restartLog(pane);

  const takeover = new AbortController();
  taskRun.run.takeovers.set(pane, () => {
    takeover.abort();
    taskRun.show({ can_take_over: false });
  });
  taskRun.show({ attempt, activity: '', can_take_over: worker.canTakeOver });

  const probed = store.project().outages[placement.worker];
  const served = (): void => {
    store.update(clearOutages, (outage) => outage === probed);
  };
  const probe = probed && setTimeout(served, PROBE_MS);
  const returnTools = task.kind === 'tool' ? library.lendTools(workspace.files.dir) : null;
  countdown.run();
  let result: WorkerResult;
  try {
    const request = { ...linkTo(taskRun, countdown), attempt, prompt, onSpend, takeover: takeover.signal };
    result = await worker.run(request, workspace.exec, signal);
  } catch (error) {
    if (!(error instanceof LostBox)) throw error;
    result = { ending: { kind: 'stopped' }, usage: NO_USAGE, exit_code: null };
  } finally {
    countdown.hold();
    clearTimeout(probe);
    taskRun.run.takeovers.delete(pane);
    taskRun.show({ needs_you: false, held: false, can_take_over: false, activity: '' });
    returnTools?.();
  }
  const { ending } = result;
  if (ending.kind === 'refused' && willPass(ending.refusal))
    noteRefusal(taskRun.ports, placement.worker, ending.refusal);
  else if (ending.kind !== 'stopped') served();
  return result;
}

function brief(taskRun: TaskRun): string {
  const { task, saved, ports, placement } = taskRun;
  const learnings = learningsFor(ports, task);
  if (learnings.length + saved.carried.length > 0) taskRun.save({ carried: learnings.map(({ id }) => id) });
  const projectChecks = taskRun.projectChecks();
  return ports.redact(workerPrompt(taskRun.run, { task, worker: placement.worker, projectChecks, learnings, saved }));
}

function linkTo(taskRun: TaskRun, countdown: AwakeTimer): Omit<WorkerRequest, 'attempt' | 'prompt'> {
  const { task, pane, placement, saved } = taskRun;
  const { files } = taskRun.workspace;
  return {
    task: { id: task.id, title: task.title },
    pane,
    env: files.workerEnv,
    showAsWorktree: () => files.showAsWorktree(),
    read_only: task.kind === 'evaluate',
    conversation: saved.conversation?.worker === placement.worker ? saved.conversation.id : null,
    onConversation: (id) => taskRun.isCurrent && taskRun.save({ conversation: { worker: placement.worker, id } }),
    onActivity: (text) => taskRun.show({ activity: oneLine(taskRun.ports.redact(text), 200) }),
    onWaiting(wait) {
      const waiting = wait !== null;
      countdown[waiting ? 'hold' : 'run']();
      taskRun.show({ needs_you: waiting, held: wait === 'held', ...(wait === 'held' && { activity: '' }) });
      const { store } = taskRun.ports;
      const attempt = findSavedWork(store.project(), placement)?.attempt;
      if (!attempt) return;
      store.update(recordWorkerWaiting, placement, waiting);
      if (wait === 'dialog' && !attempt.needs_you)
        store.note({ type: 'worker.waiting', task_id: task.id, title: task.title });
    },
  };
}
