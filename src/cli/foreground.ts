import { connect } from '../host/connect.ts';
import type { Layout } from '../host/services/project.ts';
import type { Client, RunOptions } from '../machine/protocol.ts';
import { followRun, type Manner } from '../screens/text/follow.ts';
import { print, warn } from '../screens/text/output.ts';
import { summaryLines } from '../screens/text/summary.ts';
import { exitCodeAfter, exitCodeOf } from './exit.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Starts a run, tells it in plain text until it ends, and gives its exit code. */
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

/** The first signal pauses. A third leaves at once, and the guard then ends the workers as it does after `kill -9`. */
function pauseOnSignal(client: Client): { signal: NodeJS.Signals | null; dispose(): void } {
  let count = 0;
  const onSignal = (signal: NodeJS.Signals): void => {
    interruption.signal ??= signal;
    if (++count > 2) process.exit(exitCodeAfter(signal));
    // A host that is gone has nothing left to pause.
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
