import type { WorkerEnding } from '../../../../machine/ports.ts';
import { describeExit, type Exit, untilGone } from '../../exit.ts';
import { show } from '../../render.ts';
import { Silence } from '../../silence.ts';
import { Lines } from '../json-lines.ts';
import { Output } from '../output.ts';
import type { AgentCli } from '../types.ts';
import { launchRequest, neverStarted, type ProcessRun, type Session, showRepository, withStdin } from './launch.ts';
import { Subagents } from './subagents.ts';

/** How long a CLI may take to exit after giving its result. It is then killed, and the result is kept. */
const GRACE_MS = 2000;

/** Runs an agent CLI without its UI, and shows its events in the pane as text. A takeover stops it. */
export async function runHeadless(session: Session, conversation: string | null): Promise<ProcessRun> {
  const { started, gone } = await showRepository(session);
  return follow(session, conversation, started).finally(gone);
}

async function follow(session: Session, conversation: string | null, started: () => void): Promise<ProcessRun> {
  const { agent, job, signal, conversations, meter } = session;
  const launch = agent.cli.headless(launchRequest(session, conversation));
  const output = new Output(agent.cli, conversation !== null);
  const { reader } = output;
  meter.addStream(reader);
  const subagents = new Subagents(session);
  const lines = new Lines();
  const silence = new Silence(session.idle_ms);
  const handover = new AbortController();
  let grace: NodeJS.Timeout | undefined;
  /** The turn finished before any stop. Its result is paid for and kept, even if its last call crossed a budget. */
  let endedByItself = false;

  function read(data: string): void {
    for (const line of lines.push(data)) for (const progress of output.readLine(line)) show(session, progress);
    if (!reader.started) return;
    started();
    conversations.note(reader.conversation ?? launch.conversation);
    subagents.count(reader.subagents);
  }

  /** Stops for a takeover, but only once the conversation has an id to reopen and while the turn is still running. */
  function heedTakeover(): void {
    if (job.takeover?.aborted && conversations.latest && !reader.outcome && !silence.signal.aborted) handover.abort();
  }

  const child = session.spawn({
    argv: withStdin(session.promptFile, [...agent.argv, ...launch.args]),
    env: { ...session.env, ...launch.env },
    onOutput(data) {
      read(data);
      if (!signal.aborted) endedByItself = reader.outcome?.kind === 'message';
      meter.report();
      heedTakeover();
      silence.heard();
      silence.listen(!reader.outcome);
      if (reader.outcome) {
        grace ??= setTimeout(() => void child.end(), reader.outcome.kind === 'refused' ? 0 : GRACE_MS);
      } else {
        clearTimeout(grace);
        grace = undefined;
      }
    },
  });
  silence.listen(true);
  job.takeover?.addEventListener('abort', heedTakeover);
  const stop = AbortSignal.any([signal, silence.signal, handover.signal]);
  const exit = await untilGone(child, stop).finally(() => {
    job.takeover?.removeEventListener('abort', heedTakeover);
    silence.listen(false);
    clearTimeout(grace);
  });
  read('\n');
  const stopped = (signal.aborted && !endedByItself) || handover.signal.aborted;
  await subagents.counted();

  const facts = { exit_code: exit.exit_code };
  if (stopped) return { ...facts, ending: { kind: 'stopped' } };
  if (silence.signal.aborted) return { ...facts, ending: silence.ending(agent.cli.title) };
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
