/** What set-up commands ask of an ACP agent. It opens a session in an empty folder, and sends no prompt. */

import type { RunProgram } from '../../process/types.ts';
import { withFolder } from '../clis/scratch.ts';
import { Connection } from './connection.ts';
import type { AcpAgent } from './locate.ts';
import type { Greeting } from './messages.ts';
import { beforeWork, failureOfExit, failureOfRequest } from './outcome.ts';
import { greet, modelsOf, newSession } from './session.ts';

const PATIENCE_MS = 30_000;

export interface AcpProbe {
  /** It answered as an ACP agent. */
  speaks: boolean;
  version: string | null;
  /** False if it asked for a sign-in. Many ask only at the first prompt, so this is never true. */
  signed_in: false | null;
  models: string[];
  /** What is wrong and how to mend it. Null if nothing is known to be. */
  fix: string | null;
}

export function probeAcp(
  agent: AcpAgent,
  means: { run: RunProgram; scratch: string; root: string },
): Promise<AcpProbe> {
  return withFolder(means.scratch, async (folder) => {
    const { argv, env } = agent;
    const connection = new Connection(
      (pipes, signal) => means.run({ ...pipes, argv, env, cwd: means.root, timeout_ms: PATIENCE_MS }, signal),
      {},
    );
    let greeting: Greeting | undefined;
    let models: string[] = [];
    let failed: { error: unknown; exited: boolean } | undefined;
    try {
      greeting = await greet(connection.agent);
      models = modelsOf(connection.agent, await newSession(connection.agent, folder))?.names ?? [];
    } catch (error) {
      failed = { error, exited: error === connection.closed.reason };
    }
    const exit = await connection.end();

    const found = { speaks: greeting !== undefined, version: greeting?.agentInfo?.version ?? null, models };
    if (!failed) return { ...found, signed_in: null, fix: null };
    const { kind, message } = beforeWork(
      agent,
      failed.exited ? failureOfExit(agent, exit, connection.printed, false) : failureOfRequest(agent, failed.error),
    ).refusal;
    return { ...found, signed_in: kind === 'auth' ? false : null, fix: message };
  });
}
