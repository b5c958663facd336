import type { Worker, WorkerEnding, WorkerResult } from '../../../../machine/ports.ts';
import { failed } from '../../../../state/model/common/errors.ts';
import { plural } from '../../../../state/model/common/text.ts';
import type { ApiBackend, Config } from '../../../../state/model/config/config.ts';
import type { Terminals } from '../../../terminal/types.ts';
import type { Stage } from '../../attempt.ts';
import { idleLimit, Silence } from '../../silence.ts';
import { apiModel, missingKey } from '../endpoint.ts';
import { askInPane, denyAll } from './consent.ts';
import { Display } from './display.ts';
import { type AgentOptions, type Outcome, runAgent } from './loop.ts';
import { readerPrompt, workerPrompt } from './prompts.ts';
import { READING_TOOLS, WORKING_TOOLS } from './tools/index.ts';

export interface ApiWorkerOptions extends AgentOptions {
  /** The run was started from the TUI, which decides `worker.mode: auto`. */
  interactive: boolean;
  terminals: Terminals;
}

/** Creates a worker that runs cloop's built-in agent on a model API. Throws if the API key is missing. */
export function apiWorker(name: ApiBackend, options: ApiWorkerOptions): Worker {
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
    run: (job, exec, signal) => work(name, options, { job, exec, signal, terminal: terminals.terminal(job.pane) }),
  };
}

function permissionsOf(options: ApiWorkerOptions): string {
  if (options.config.worker.permissions !== 'ask') return 'edits files and runs commands unasked';
  return isAttended(options) ? 'reads, and asks before each edit or command' : 'only reads, as nobody is there to ask';
}

async function work(backend: ApiBackend, options: ApiWorkerOptions, stage: Stage): Promise<WorkerResult> {
  const { config } = options;
  const { job, exec, signal } = stage;
  const asks = config.worker.permissions === 'ask' && !job.read_only;
  const denied: string[] = [];
  const silence = new Silence(idleLimit(config));
  const observer = new Display(stage, silence);
  job.onActivity('Thinking');

  const { outcome, spent } = await runAgent(options, {
    backend,
    model: apiModel(config, 'worker', backend),
    system: job.read_only ? readerPrompt(exec) : workerPrompt(exec, asks),
    prompt: job.prompt,
    tools: job.read_only ? READING_TOOLS : WORKING_TOOLS,
    max_turns: config.worker.max_turns,
    needsWholeAnswer: true,
    pane: job.pane,
    exec,
    env: job.env,
    signal: AbortSignal.any([signal, silence.signal]),
    observer,
    onSpend: job.onSpend,
    ...(asks && { consent: isAttended(options) ? askInPane(stage) : denyAll(denied) }),
  }).finally(() => observer.endStream());
  const ending =
    silence.signal.aborted && !signal.aborted ? silence.ending('The model') : endingOf(outcome, denied, config);
  return { ending, exit_code: outcome.kind === 'answered' ? 0 : null, ...spent };
}

/** Whether a user is present to type to the worker. */
export function isAttended({ config: { worker }, interactive }: ApiWorkerOptions): boolean {
  return worker.mode === 'interactive' || (worker.mode === 'auto' && interactive);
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
