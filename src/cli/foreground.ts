import { type Layout, readProject } from '../host/services/project.ts';
import { connect } from '../host/transport/connect.ts';
import type { Client, RunOptions } from '../machine/protocol.ts';
import { canAsk } from '../screens/text/ask.ts';
import { followRun, type Manner } from '../screens/text/follow.ts';
import { print, warn } from '../screens/text/output.ts';
import { summaryLines } from '../screens/text/summary.ts';
import { hasFailed } from '../state/model/plan/task.ts';
import { getTask, openQuestions } from '../state/model/project.ts';
import { hasWorkToLand } from '../state/model/views/status.ts';
import { EXIT, exitCodeAfter, exitCodeOf } from './exit.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Starts a run, prints its progress as plain text until it ends, and returns its exit code. */
export async function runInForeground(layout: Layout, options: Partial<RunOptions>, manner: Manner): Promise<number> {
  const { client, warnings, close } = await connect(layout, 'foreground');
  warn(...warnings);
  const interruption = pauseOnSignal(client);
  try {
    const end = await followRun(client, () => client.send({ type: 'run.start', options }), manner);
    print(...summaryLines(client.view().project, end));
    return interruption.signal && end.kind !== 'complete' ? exitCodeAfter(interruption.signal) : exitCodeOf(end);
  } finally {
    await close();
    interruption.dispose();
  }
}

/** A run for one task, whose exit code says how that task ended. */
export async function runOneTask(layout: Layout, task_id: number, options: Partial<RunOptions>): Promise<number> {
  const code = await runInForeground(layout, { ...options, only: task_id, wait: canAsk() }, { asks: canAsk() });
  const { project } = readProject(layout.folder);
  const task = getTask(project, task_id);
  const isAboutOthers = code === EXIT.paused || code === EXIT.failed || openQuestions(project).length > 0;
  if (!isAboutOthers || (hasWorkToLand(project) && !project.beside)) return code;
  return task.status === 'done' ? EXIT.ok : hasFailed(task) ? EXIT.failed : code;
}

/** The first signal pauses the run. The third exits at once, and the guard process then kills the workers. */
function pauseOnSignal(client: Client): { signal: NodeJS.Signals | null; dispose(): void } {
  let count = 0;
  const onSignal = (signal: NodeJS.Signals): void => {
    interruption.signal ??= signal;
    if (++count > 2) process.exit(exitCodeAfter(signal));
    // This fails only if there is nothing left to pause, as when the host has exited.
    client.send({ type: 'run.pause' }).catch(() => {});
  };
  const interruption = {
    signal: null as NodeJS.Signals | null,
    dispose(): void {
      for (const signal of SIGNALS) process.off(signal, onSignal);
    },
  };
  for (const signal of SIGNALS) process.on(signal, onSignal);
  return interruption;
}
