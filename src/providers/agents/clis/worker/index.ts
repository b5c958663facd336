import type { WorkerResult } from '../../../../machine/ports.ts';
import type { Attempt } from '../../attempt.ts';
import { Conversations } from '../../conversations.ts';
import { render } from '../../render.ts';
import { Meter } from '../meter.ts';
import { runHeadless } from './headless.ts';
import { runInteractive } from './interactive.ts';
import type { Agent, ProcessRun, Session } from './launch.ts';

/** Runs one attempt with an agent CLI as the worker. A failed resume or a takeover starts further processes. */
export async function runCli(agent: Agent, attempt: Attempt): Promise<WorkerResult> {
  const env = { ...attempt.exec.env, ...agent.env, ...attempt.job.env };
  const meter = new Meter({
    record: agent.cli.record,
    env: { ...process.env, ...env },
    model: agent.model,
    onSpend: attempt.job.onSpend,
  });
  const conversations = new Conversations(agent.cli, attempt, meter);
  const processRun = await meter.during(() => runProcesses({ ...attempt, agent, env, conversations, meter }));

  // Denials in read-only mode are expected, so they are not reported as a permissions problem.
  const excused = attempt.job.read_only && processRun.ending.kind === 'message';
  const ending = excused ? { ...processRun.ending, denied_tools: [] } : processRun.ending;
  // A turn that ended normally is a success, even if cloop then had to kill the process.
  return { ...meter.final(), ending, exit_code: ending.kind === 'message' ? 0 : processRun.exit_code };
}

/** Runs the CLI, again after a failed resume or a takeover, and returns the result of the last process. */
async function runProcesses(session: Session): Promise<ProcessRun> {
  const { agent } = session;
  const { earlier } = session.conversations;
  const run = agent.interactive ? runInteractive : runHeadless;
  const say = (text: string): void => session.terminal.print(render({ kind: 'notice', text }, session.exec.dir));
  const lost = `${agent.cli.title} could not continue the conversation, so a new one starts.`;

  let processRun = await run(session, earlier);
  if (earlier && processRun.resumeFailed) {
    say(lost);
    processRun = await run(session, null);
  }

  const takenOver = processRun.ending.kind === 'stopped' && !session.signal.aborted;
  if (takenOver) {
    say(`Opening the conversation in ${agent.cli.title}. Tell it how to go on, or quit it to have the work checked.`);
    processRun = await runInteractive(session, session.conversations.latest, { takeover: true });
    if (processRun.resumeFailed) {
      say(lost);
      const job = { ...session.job, takeover: undefined };
      processRun = await (agent.cli.ui.listen ? runInteractive : runHeadless)({ ...session, job }, null);
    }
  }
  return processRun;
}
