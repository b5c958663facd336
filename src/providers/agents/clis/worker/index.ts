/** An agent CLI as a worker: runs it headless or in its own UI, and handles resumes and takeovers. */

import type { WorkerResult } from '../../../../machine/ports.ts';
import type { ProgramAttempt } from '../../attempt.ts';
import { Conversations } from '../../conversations.ts';
import { render } from '../../render.ts';
import { Meter } from '../meter.ts';
import { runHeadless } from './headless.ts';
import { runInteractive } from './interactive.ts';
import type { CliAttempt, ConfiguredCli, ProcessRun } from './launch.ts';

/** Runs one attempt with an agent CLI as the worker. A failed resume or a takeover starts further processes. */
export async function runCli(agent: ConfiguredCli, attempt: ProgramAttempt): Promise<WorkerResult> {
  const env = { ...attempt.exec.env, ...agent.env, ...attempt.request.env };
  const meter = new Meter({
    record: agent.cli.record,
    env: { ...process.env, ...env },
    model: agent.model,
    onSpend: attempt.request.onSpend,
  });
  const conversations = new Conversations(agent.cli, attempt, meter);
  const processRun = await meter.during(() => runProcesses({ ...attempt, agent, env, conversations, meter }));

  // Denials in read-only mode are expected, so they are not reported as a permissions problem.
  const ignoreDenials = attempt.request.read_only && processRun.ending.kind === 'message';
  const ending = ignoreDenials ? { ...processRun.ending, denied_tools: [] } : processRun.ending;
  // A turn that ended normally is a success, even if cloop then had to kill the process.
  return { ...meter.final(), ending, exit_code: ending.kind === 'message' ? 0 : processRun.exit_code };
}

/** Runs the CLI, again after a failed resume or a takeover, and returns the result of the last process. */
async function runProcesses(attempt: CliAttempt): Promise<ProcessRun> {
  const { agent } = attempt;
  const { resumeId: earlier } = attempt.conversations;
  const run = agent.interactive ? runInteractive : runHeadless;
  const say = (text: string): void => attempt.terminal.print(render({ kind: 'notice', text }, attempt.exec.dir));
  const lost = `${agent.cli.title} could not continue the conversation, so a new one starts.`;

  let processRun = await run(attempt, earlier);
  if (earlier && processRun.resumeFailed) {
    say(lost);
    processRun = await run(attempt, null);
  }

  const takenOver = processRun.ending.kind === 'stopped' && !attempt.signal.aborted;
  if (takenOver) {
    say(`Opening the conversation in ${agent.cli.title}. Tell it how to go on, or quit it to have the work checked.`);
    processRun = await runInteractive(attempt, attempt.conversations.latest, { takeover: true });
    if (processRun.resumeFailed) {
      say(lost);
      const request = { ...attempt.request, takeover: undefined };
      processRun = await (agent.cli.ui.listen ? runInteractive : runHeadless)({ ...attempt, request }, null);
    }
  }
  return processRun;
}
