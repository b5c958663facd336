import type { WorkerEnding } from '../../../../machine/ports.ts';
import { describeExit, type Exit, waitForExit } from '../../exit.ts';
import { IdleTimer } from '../../idle-timer.ts';
import { show } from '../../render.ts';
import { Lines } from '../json-lines.ts';
import { Output } from '../output.ts';
import type { AgentCli } from '../types.ts';
import { type CliAttempt, launchRequest, neverStarted, type ProcessRun, showAsWorktree, withStdin } from './launch.ts';
import { Subagents } from './subagents.ts';

/** How long a CLI may take to exit after giving its result. It is then killed, and the result is kept. */
const GRACE_MS = 2000;

/** Runs an agent CLI without its UI, and shows its events in the pane as text. A takeover stops it. */
export async function runHeadless(attempt: CliAttempt, conversation: string | null): Promise<ProcessRun> {
  const { started, gone } = await showAsWorktree(attempt);
  return follow(attempt, conversation, started).finally(gone);
}

async function follow(attempt: CliAttempt, conversation: string | null, started: () => void): Promise<ProcessRun> {
  const { agent, request, signal, conversations, meter } = attempt;
  const launch = agent.cli.headless(launchRequest(attempt, conversation));
  const output = new Output(agent.cli, conversation !== null);
  const { reader } = output;
  meter.addStream(reader);
  const subagents = new Subagents(attempt);
  const lines = new Lines();
  const idle = new IdleTimer(attempt.idle_ms);
  const handover = new AbortController();
  let grace: NodeJS.Timeout | undefined;
  /** The turn finished before any stop. Its result is paid for and kept, even if its last call crossed a budget. */
  let endedByItself = false;

  function read(data: string): void {
    for (const line of lines.push(data)) for (const event of output.readLine(line)) show(attempt, event);
    if (!reader.started) return;
    started();
    conversations.note(reader.conversation ?? launch.conversation);
    subagents.count(reader.subagents);
  }

  /** Stops for a takeover, but only once the conversation has an id to reopen and while the turn is still running. */
  function stopForTakeover(): void {
    if (request.takeover?.aborted && conversations.latest && !reader.outcome && !idle.signal.aborted) handover.abort();
  }

  const child = attempt.spawn({
    argv: withStdin(attempt.promptFile, [...agent.argv, ...launch.args]),
    env: { ...attempt.env, ...launch.env },
    onOutput(data) {
      read(data);
      if (!signal.aborted) endedByItself = reader.outcome?.kind === 'message';
      meter.report();
      stopForTakeover();
      idle.reset();
      idle.setRunning(!reader.outcome);
      if (reader.outcome) {
        grace ??= setTimeout(() => void child.end(), reader.outcome.kind === 'refused' ? 0 : GRACE_MS);
      } else {
        clearTimeout(grace);
        grace = undefined;
      }
    },
  });
  idle.setRunning(true);
  request.takeover?.addEventListener('abort', stopForTakeover);
  const stop = AbortSignal.any([signal, idle.signal, handover.signal]);
  const exit = await waitForExit(child, stop).finally(() => {
    request.takeover?.removeEventListener('abort', stopForTakeover);
    idle.setRunning(false);
    clearTimeout(grace);
  });
  read('\n');
  const stopped = (signal.aborted && !endedByItself) || handover.signal.aborted;
  await subagents.counted();

  const facts = { exit_code: exit.exit_code };
  if (stopped) return { ...facts, ending: { kind: 'stopped' } };
  if (idle.signal.aborted) return { ...facts, ending: idle.ending(agent.cli.title) };
  const resumeFailed = !reader.started && (reader.outcome?.kind ?? 'crashed') === 'crashed';
  return { ...facts, ending: endingOf(agent.cli, output, exit), resumeFailed };
}

function endingOf(cli: AgentCli, output: Output, exit: Exit): WorkerEnding {
  const outcome = output.outcome(exit.exit_code);
  if (outcome) return outcome;
  if (!output.reader.started && !exit.signal) return neverStarted(cli, exit, output.printed);
  const message = `${cli.title} ${describeExit(exit)} without a result.\n${output.printed}`.trim();
  return { kind: 'crashed', message };
}
