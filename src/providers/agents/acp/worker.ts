/** An ACP agent as a worker: runs one turn per attempt and answers its permission requests. */

import { basename } from 'node:path';
import type { WorkerEnding, WorkerResult } from '../../../machine/ports.ts';
import { oneLine } from '../../../state/model/common/text.ts';
import { type Config, modelOf } from '../../../state/model/config/config.ts';
import { stateOf } from '../../sandbox/cli-state.ts';
import { askInPane } from '../api/worker/consent.ts';
import { Display } from '../api/worker/display.ts';
import type { Consent } from '../api/worker/types.ts';
import type { AttemptContext } from '../attempt.ts';
import { conversationSuffix } from '../conversations.ts';
import { IdleTimer, idleLimit } from '../idle-timer.ts';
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
export async function work(setup: Setup, context: AttemptContext): Promise<WorkerResult> {
  const { agent, config } = setup;
  const { request, exec, signal } = context;
  const env = { ...agent.env, ...request.env };
  const writable = exec.sandboxed ? stateOf(basename(agent.argv[0]), { ...process.env, ...exec.env, ...env }) : [];
  const suffix = conversationSuffix({ title: [agent.key, ...config.acp.command].join(' ') }, exec.dir);
  const idle = new IdleTimer(idleLimit(config));
  const display = new Display(context, idle);
  const denied = new Set<string>();

  const turnRequest: TurnRequest = {
    agent,
    start: (pipes, stop) => exec.run({ ...pipes, argv: agent.argv, cwd: exec.dir, env, writable }, stop),
    cwd: exec.remote?.pathOf(exec.dir) ?? exec.dir,
    model: modelOf(config, 'worker', 'acp'),
    prompt: request.prompt,
    resumeId: request.conversation?.endsWith(suffix) ? request.conversation.slice(0, -suffix.length) : null,
    permit: permissions(setup, context, { idle, display, denied }),
    isAnswer: (text) => CLAIM.test(text),
    view: display,
    onOutput: () => idle.reset(),
    onSession: (id) => request.onConversation?.(id + suffix),
    onSpend: request.onSpend,
  };
  request.onActivity('Thinking');
  idle.setRunning(true);
  const turn = await runTurn(turnRequest, AbortSignal.any([signal, idle.signal])).finally(() => {
    idle.setRunning(false);
    display.endStream();
  });

  const noAnswer = `${agent.title} did not answer. Check that ${agent.key} starts it as an ACP agent, then run again.`;
  const silent = turn.ending.kind === 'stopped' && !signal.aborted;
  const ending = !silent
    ? endingOf(agent, turn.ending, [...denied])
    : turn.prompted
      ? idle.ending(agent.title)
      : setupFault(noAnswer);
  // A turn that ended normally is a success, even if cloop then had to kill the process.
  return { ...turn.spend, ending, exit_code: ending.kind === 'message' ? 0 : turn.exit_code };
}

function permissions(
  { config, attended }: Setup,
  context: AttemptContext,
  { idle, display, denied }: { idle: IdleTimer; display: Display; denied: Set<string> },
): TurnRequest['permit'] {
  let consent: Consent | undefined;
  return async (call, signal) => {
    // Denials in read-only mode are expected, so they are not reported as a permissions problem.
    if (context.request.read_only) return onlyReads(call);
    if (config.worker.permissions !== 'ask') return true;
    const name = oneLine(nameOf(call));
    if (!attended) {
      denied.add(name);
      return false;
    }
    display.endStream();
    idle.setRunning(false);
    consent ??= askInPane({ ...context, signal });
    return consent(name, proposalOf(call)).finally(() => idle.setRunning(true));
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
