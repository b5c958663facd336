import type { Spend, WorkerResult } from '../../machine/ports.ts';
import { addSpend, NO_SPEND, UNKNOWN_SPEND } from '../clis/spend.ts';
import type { Attempt } from './attempt.ts';
import { Conversations } from './conversations.ts';
import { runHeadless } from './headless.ts';
import { runInteractive } from './interactive.ts';
import type { Agent, Session, Sitting } from './launch.ts';
import { render } from './render.ts';

/** One attempt of an agent CLI, which may take several of its processes. */
export async function runCli(agent: Agent, attempt: Attempt): Promise<WorkerResult> {
  const since = new Date();
  const env = { ...agent.env, ...attempt.exec.env, ...attempt.job.env };
  const session: Session = { ...attempt, agent, env, conversations: new Conversations(agent.cli, attempt) };
  const { earlier } = session.conversations;
  const run = agent.interactive ? runInteractive : runHeadless;
  const say = (text: string): void => attempt.terminal.print(render({ kind: 'notice', text }, attempt.exec.dir));
  const lost = `${agent.cli.title} could not continue the conversation, so a new one starts.`;

  let sitting = await run(session, earlier);
  const continued = earlier !== null && !sitting.balked;
  if (earlier && sitting.balked) {
    say(lost);
    sitting = await run(session, null);
  }

  const streamed = sitting.streamed;
  const takenOver = sitting.ending.kind === 'stopped' && !attempt.signal.aborted;
  if (takenOver) {
    say(`Opening the conversation in ${agent.cli.title}. Tell it how to go on, or quit it to have the work checked.`);
    sitting = await runInteractive(session, session.conversations.latest, { takeover: true });
    if (sitting.balked) {
      say(lost);
      const job = { ...attempt.job, takeover: undefined };
      sitting = await (agent.cli.ui.listen ? runInteractive : runHeadless)({ ...session, job }, null);
    }
  }

  const spend = await spendOf(session, since, { streamed, continued, takenOver });
  const { exit_code } = sitting;
  // What read-only mode denies is no fault in the user's permissions.
  const excused = attempt.job.read_only && sitting.ending.kind === 'message';
  const ending = excused ? { ...sitting.ending, denied_tools: [] } : sitting.ending;
  // A turn that ended well is a success, even if cloop then had to end the process.
  return {
    ...spend,
    model: spend.model ?? (agent.model || undefined),
    ending,
    exit_code: ending.kind === 'message' ? 0 : exit_code,
  };
}

interface Course extends Pick<Sitting, 'streamed'> {
  continued: boolean;
  takenOver: boolean;
}

/** The stream is believed where it covers this attempt and no more. Otherwise the CLI's own record is. */
async function spendOf(session: Session, since: Date, { streamed, continued, takenOver }: Course): Promise<Spend> {
  const { spent } = session.agent.cli;
  if (!spent) return takenOver ? addSpend(streamed ?? NO_SPEND, UNKNOWN_SPEND) : (streamed ?? UNKNOWN_SPEND);
  const exact = continued || takenOver ? undefined : streamed;
  if (exact?.model && exact.usage.unpriced === 0) return exact;
  const env = { ...process.env, ...session.env };
  const records = await Promise.allSettled([...session.conversations.ids].map((id) => spent(id, env, since)));
  const parts = records.map((record) => (record.status === 'fulfilled' ? record.value : UNKNOWN_SPEND));
  if (parts.length === 0) return exact ?? UNKNOWN_SPEND;
  const recorded = parts.reduce(addSpend, NO_SPEND);
  return exact && exact.usage.input_tokens >= recorded.usage.input_tokens
    ? { ...exact, model: exact.model ?? recorded.model }
    : recorded;
}
