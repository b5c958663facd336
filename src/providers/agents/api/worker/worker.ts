/** cloop's built-in agent as a worker: connects the loop in `loop.ts` to an attempt's pane and permissions. */

import type { Worker, WorkerEnding, WorkerResult } from '../../../../machine/ports.ts';
import { failed } from '../../../../state/model/common/errors.ts';
import { plural } from '../../../../state/model/common/text.ts';
import type { ApiBackend, Config } from '../../../../state/model/config/config.ts';
import type { AttemptContext } from '../../attempt.ts';
import { IdleTimer, idleLimit } from '../../idle-timer.ts';
import type { WorkersOptions } from '../../worker-options.ts';
import { isAttended } from '../../worker-options.ts';
import { apiModel, missingKey } from '../endpoint.ts';
import { askInPane, denyAll } from './consent.ts';
import { Display } from './display.ts';
import { type Outcome, runAgent } from './loop.ts';
import { readerPrompt, workerPrompt } from './prompts.ts';
import { READING_TOOLS, WORKING_TOOLS } from './tools/toolbox.ts';

/** Creates a worker that runs cloop's built-in agent on a model API. Throws if the API key is missing. */
export function apiWorker(name: ApiBackend, options: WorkersOptions): Worker {
  const { config, apiKey, terminals } = options;
  const problem = missingKey(config, name, apiKey);
  if (problem) throw failed(problem);
  return {
    name,
    label: `${name} (${apiModel(config, 'worker', name)})`,
    permissions: permissionsOf(options),
    canTakeOver: false,
    reportsCost: false,
    reportsAsItGoes: true,
    billing: async () => ({ route: 'api', text: name === 'ollama' ? 'your Ollama server' : `your ${name} API key` }),
    run: (request, exec, signal) =>
      work(name, options, { request, exec, signal, terminal: terminals.terminal(request.pane) }),
  };
}

function permissionsOf(options: WorkersOptions): string {
  if (options.config.worker.permissions !== 'ask') return 'edits files and runs commands unasked';
  return isAttended(options) ? 'reads, and asks before each edit or command' : 'only reads, as nobody is there to ask';
}

async function work(backend: ApiBackend, options: WorkersOptions, context: AttemptContext): Promise<WorkerResult> {
  const { config } = options;
  const { request, exec, signal } = context;
  const asks = config.worker.permissions === 'ask' && !request.read_only;
  const denied: string[] = [];
  const idle = new IdleTimer(idleLimit(config));
  const observer = new Display(context, idle);
  request.onActivity('Thinking');

  const { outcome, spent } = await runAgent(options, {
    backend,
    model: apiModel(config, 'worker', backend),
    system: request.read_only ? readerPrompt(exec) : workerPrompt(exec, asks),
    prompt: request.prompt,
    tools: request.read_only ? READING_TOOLS : WORKING_TOOLS,
    max_turns: config.worker.max_turns,
    needsWholeAnswer: true,
    pane: request.pane,
    exec,
    env: request.env,
    signal: AbortSignal.any([signal, idle.signal]),
    observer,
    onSpend: request.onSpend,
    ...(asks && { consent: isAttended(options) ? askInPane(context) : denyAll(denied) }),
  }).finally(() => observer.endStream());
  const ending = idle.signal.aborted && !signal.aborted ? idle.ending('The model') : endingOf(outcome, denied, config);
  return { ending, exit_code: outcome.kind === 'answered' ? 0 : null, ...spent };
}

function endingOf(outcome: Outcome, denied_tools: string[], { worker }: Config): WorkerEnding {
  const failure = (summary: string): WorkerEnding => ({ kind: 'claim', claim: { kind: 'failed', summary } });
  switch (outcome.kind) {
    case 'answered':
      return { kind: 'message', text: outcome.text, denied_tools };
    case 'declined':
      return failure(`The model declined the task. ${outcome.text}`.trim());
    case 'cut':
      return failure('Its replies kept being cut off at the token limit.');
    case 'out_of_turns':
      return failure(`It had not finished after ${plural(worker.max_turns, 'turn')} (worker.max_turns).`);
    default:
      return outcome;
  }
}
