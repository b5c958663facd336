import type { SupervisorReply, SupervisorRequest } from '../../../machine/ports.ts';
import { AwakeTimer } from '../../../state/model/common/awake-timer.ts';
import { oneLine } from '../../../state/model/common/text.ts';
import { modelOf } from '../../../state/model/config/config.ts';
import { refuse, type SupervisorOptions, timeLimit, tooSlow, withSchema } from '../supervisor-options.ts';
import type { AcpAgent } from './locate.ts';
import { ERROR_TEXT } from './outcome.ts';
import { changesFiles, onlyReads, subjectOf } from './tool-calls.ts';
import { runTurn } from './turn.ts';

/** Sends a supervisor request to an ACP agent, denying every permission except reading. */
export async function ask(
  agent: AcpAgent,
  { config, root, run }: SupervisorOptions,
  { prompt, schema, dir: cwd = root, onSpend }: SupervisorRequest,
  signal: AbortSignal,
): Promise<SupervisorReply> {
  const stop = new AbortController();
  const timer = new AwakeTimer(timeLimit(config), () => stop.abort()).run();
  const changed: string[] = [];
  const { ending, spend } = await runTurn(
    {
      agent,
      start: (pipes, kill) => run({ ...pipes, argv: agent.argv, cwd, env: agent.env }, kill),
      cwd,
      model: modelOf(config, 'supervisor', 'acp'),
      prompt: withSchema(prompt, schema),
      permit: async (call) => onlyReads(call),
      isAnswer: (text) => text.includes('{') && !ERROR_TEXT.test(text),
      onSpend,
      // ACP cannot force an agent to ask permission, so stop one that edits without asking.
      onUnasked(call) {
        if (!changesFiles(call)) return;
        changed.push(oneLine(subjectOf(call), 200) || 'a file');
        stop.abort();
      },
    },
    AbortSignal.any([signal, stop.signal]),
  ).finally(() => timer.hold());

  if (signal.aborted) {
    // Report the final usage here, since an aborted call returns no reply.
    onSpend?.(spend);
    signal.throwIfAborted();
  }
  if (changed.length > 0) {
    const cause = `${agent.title} changed ${changed[0]} without asking, and a supervisor may only read.`;
    return refuse('setup', `${cause} Look at that change. Then set it to ask first, or choose another.`, spend);
  }
  switch (ending.kind) {
    case 'ended':
      return { text: ending.text, ...spend };
    case 'refused':
      return { refusal: ending.refusal, ...spend };
    case 'crashed':
      return refuse('unavailable', ending.message, spend);
    case 'stopped':
      return tooSlow(config, spend);
  }
}
