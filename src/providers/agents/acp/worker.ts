import { basename } from 'node:path';
import type { WorkerEnding, WorkerResult } from '../../../machine/ports.ts';
import { oneLine } from '../../../state/model/common/text.ts';
import { type Config, modelOf } from '../../../state/model/config/config.ts';
import { stateOf } from '../../sandbox/cli-state.ts';
import { askInPane } from '../api/worker/consent.ts';
import { Display } from '../api/worker/display.ts';
import type { Consent } from '../api/worker/tools/toolbox.ts';
import type { Stage } from '../attempt.ts';
import { markOf } from '../conversations.ts';
import { idleLimit, Silence } from '../silence.ts';
import type { AcpAgent } from './locate.ts';
import { setupFault } from './outcome.ts';
import { nameOf, onlyReads, proposalOf } from './tool-calls.ts';
import { runTurn, type TurnEnding, type TurnRequest } from './turn.ts';

const CLAIM = /^\W*TASK_(DONE|FAILED|QUESTION)\b/m;

interface Setup {
  agent: AcpAgent;
  config: Config;
  /** A user is present to answer permission requests. */
  attended: boolean;
}

/** Runs one attempt with an ACP agent as the worker. */
export async function work(setup: Setup, stage: Stage): Promise<WorkerResult> {
  const { agent, config } = setup;
  const { job, exec, signal } = stage;
  const env = { ...agent.env, ...job.env };
  const writable = exec.sandboxed ? stateOf(basename(agent.argv[0]), { ...process.env, ...exec.env, ...env }) : [];
  const mark = markOf({ title: [agent.key, ...config.acp.command].join(' ') }, exec.dir);
  const silence = new Silence(idleLimit(config));
  const display = new Display(stage, silence);
  const denied = new Set<string>();

  const request: TurnRequest = {
    agent,
    start: (pipes, stop) => exec.run({ ...pipes, argv: agent.argv, cwd: exec.dir, env, writable }, stop),
    cwd: exec.remote?.pathOf(exec.dir) ?? exec.dir,
    model: modelOf(config, 'worker', 'acp'),
    prompt: job.prompt,
    earlier: job.conversation?.endsWith(mark) ? job.conversation.slice(0, -mark.length) : null,
    permit: permissions(setup, stage, { silence, display, denied }),
    isAnswer: (text) => CLAIM.test(text),
    view: display,
    onSound: () => silence.heard(),
    onSession: (id) => job.onConversation?.(id + mark),
    onSpend: job.onSpend,
  };
  job.onActivity('Thinking');
  silence.listen(true);
  const turn = await runTurn(request, AbortSignal.any([signal, silence.signal])).finally(() => {
    silence.listen(false);
    display.endStream();
  });

  const mute = `${agent.title} did not answer. Check that ${agent.key} starts it as an ACP agent, then run again.`;
  const silent = turn.ending.kind === 'stopped' && !signal.aborted;
  const ending = !silent
    ? endingOf(agent, turn.ending, [...denied])
    : turn.prompted
      ? silence.ending(agent.title)
      : setupFault(mute);
  // A turn that ended normally is a success, even if cloop then had to kill the process.
  return { ...turn.spend, ending, exit_code: ending.kind === 'message' ? 0 : turn.exit_code };
}

function permissions(
  { config, attended }: Setup,
  stage: Stage,
  { silence, display, denied }: { silence: Silence; display: Display; denied: Set<string> },
): TurnRequest['permit'] {
  let consent: Consent | undefined;
  return async (call, signal) => {
    // Denials in read-only mode are expected, so they are not reported as a permissions problem.
    if (stage.job.read_only) return onlyReads(call);
    if (config.worker.permissions !== 'ask') return true;
    const name = oneLine(nameOf(call));
    if (!attended) {
      denied.add(name);
      return false;
    }
    display.endStream();
    silence.listen(false);
    consent ??= askInPane({ ...stage, signal });
    return consent(name, proposalOf(call)).finally(() => silence.listen(true));
  };
}

function endingOf({ title }: AcpAgent, ending: TurnEnding, denied_tools: string[]): WorkerEnding {
  if (ending.kind !== 'ended') return ending;
  const { reason, text } = ending;
  const failure = (summary: string): WorkerEnding => ({ kind: 'claim', claim: { kind: 'failed', summary } });
  // Some agents cancel their turn when a permission is denied.
  if (reason === 'end_turn' || (reason === 'cancelled' && denied_tools.length > 0))
    return { kind: 'message', text, denied_tools };
  if (reason === 'refusal') return failure(`The model declined the task. ${text}`.trim());
  if (reason === 'max_tokens') return failure('Its reply was cut off at the token limit.');
  if (reason === 'max_turn_requests') return failure(`It reached ${title}'s limit on the requests of one turn.`);
  return { kind: 'crashed', message: `${title} ended its turn early (${oneLine(reason, 60)}).` };
}
