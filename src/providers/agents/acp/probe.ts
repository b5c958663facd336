/** Checks an ACP agent for set-up commands, by opening a session in an empty folder without sending a prompt. */

import type { RunProgram } from '../../process/types.ts';
import { withFolder } from '../clis/scratch.ts';
import { Connection } from './connection.ts';
import type { AcpAgent } from './locate.ts';
import type { Handshake } from './messages.ts';
import { asSetupRefusal, failureOfExit, failureOfRequest } from './outcome.ts';
import { initialize, modelsOf, newSession } from './session.ts';

const TIMEOUT_MS = 30_000;

export interface AcpProbe {
  /** The program answered the ACP handshake. */
  speaks: boolean;
  version: string | null;
  /** False if the agent asked for a sign-in. Never true, since many agents ask only at the first prompt. */
  signed_in: false | null;
  models: string[];
  /** The problem and how to fix it, or null if none was found. */
  fix: string | null;
}

export function probeAcp(
  agent: AcpAgent,
  options: { run: RunProgram; scratch: string; root: string },
): Promise<AcpProbe> {
  return withFolder(options.scratch, async (folder) => {
    const { argv, env } = agent;
    const connection = new Connection(
      (pipes, signal) => options.run({ ...pipes, argv, env, cwd: options.root, timeout_ms: TIMEOUT_MS }, signal),
      {},
    );
    let handshake: Handshake | undefined;
    let models: string[] = [];
    let failed: { error: unknown; exited: boolean } | undefined;
    try {
      handshake = await initialize(connection.agent);
      models = modelsOf(connection.agent, await newSession(connection.agent, folder))?.names ?? [];
    } catch (error) {
      failed = { error, exited: error === connection.closed.reason };
    }
    const exit = await connection.end();

    const found = { speaks: handshake !== undefined, version: handshake?.agentInfo?.version ?? null, models };
    if (!failed) return { ...found, signed_in: null, fix: null };
    const { kind, message } = asSetupRefusal(
      agent,
      failed.exited ? failureOfExit(agent, exit, connection.printed, false) : failureOfRequest(agent, failed.error),
    ).refusal;
    return { ...found, signed_in: kind === 'auth' ? false : null, fix: message };
  });
}
