import type { SupervisorReply, SupervisorRequest } from '../../../machine/ports.ts';
import { AwakeTimer } from '../../../state/model/common/awake-timer.ts';
import { oneLine } from '../../../state/model/common/text.ts';
import type { ApiBackend } from '../../../state/model/config/config.ts';
import { refuse, type SupervisorOptions, timeLimit, tooSlow, withSchema } from '../supervisor-options.ts';
import { waitForCache } from './cache-wait.ts';
import { apiModel, missingKey } from './endpoint.ts';
import { runAgent } from './worker/loop.ts';
import { supervisorPrompt } from './worker/prompts.ts';
import { READING_TOOLS } from './worker/tools/toolbox.ts';

const MAX_TURNS = 40;

/**
 * Sends a supervisor request to a model's API. The model gets tools to read and search the project, but not edit it.
 */
export async function askApi(
  name: ApiBackend,
  options: SupervisorOptions,
  { prompt, shared = [], schema, dir, onSpend }: SupervisorRequest,
  signal: AbortSignal,
): Promise<SupervisorReply> {
  const { config, root, apiKey } = options;
  const problem = missingKey(config, name, apiKey);
  if (problem) return refuse('setup', problem);

  const model = apiModel(config, 'supervisor', name);
  const onCached = shared.length > 0 ? await waitForCache([name, model, ...shared].join('\n'), signal) : undefined;
  const overdue = new AbortController();
  const timer = new AwakeTimer(timeLimit(config), () => overdue.abort()).run();
  const { outcome, spent } = await runAgent(options, {
    backend: name,
    model,
    system: supervisorPrompt(),
    prompt: withSchema(prompt, schema),
    shared,
    tools: READING_TOOLS,
    exec: options.executorAt(dir ?? root),
    max_turns: MAX_TURNS,
    onSpend,
    onReplying: onCached,
    signal: AbortSignal.any([signal, overdue.signal]),
  }).finally(() => {
    timer.hold();
    onCached?.();
  });
  // An answer is already paid for, so return it even if its cost has just stopped the run.
  if (outcome.kind !== 'answered' && outcome.kind !== 'cut') signal.throwIfAborted();

  const unusable = (cause: string): SupervisorReply =>
    refuse('setup', `${cause} Reword the goal, or choose another supervisor.model, then run again.`, spent);
  switch (outcome.kind) {
    case 'answered':
    case 'cut':
      return { text: outcome.text, ...spent };
    case 'refused':
      return { refusal: outcome.refusal, ...spent };
    case 'stopped':
      return tooSlow(config, spent);
    case 'declined':
      return unusable(`The model declined to answer (${oneLine(outcome.text, 300) || 'it gave no reason'}).`);
    case 'out_of_turns':
      return unusable(`The model was still reading after ${MAX_TURNS} turns.`);
  }
}
