import { writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Worker, WorkerResult, Workers } from '../../machine/ports.ts';
import { BACKENDS, type Backend, backendOf, backendSchema, type Config } from '../../state/model/config.ts';
import { failed, invalid } from '../../state/model/errors.ts';
import { oneLine } from '../../state/model/text.ts';
import { NO_USAGE } from '../../state/model/usage.ts';
import { withFolder } from '../clis/scratch.ts';
import type { Terminals } from '../terminal/types.ts';
import type { Attempt } from './attempt.ts';
import { locateWorker } from './availability.ts';
import { runCommand } from './command.ts';

export interface WorkersOptions {
  config: Config;
  root: string;
  terminals: Terminals;
  /** The run was started from the TUI, which decides `worker.mode: auto`. */
  interactive: boolean;
  /** A private folder outside the project, for prompt, result and hook files. */
  scratch: string;
}

type Runner = (attempt: Attempt) => Promise<WorkerResult>;

export function createWorkers(options: WorkersOptions): Workers {
  return { get: (name) => createWorker(name === null ? backendOf(options.config, 'worker') : named(name), options) };
}

function named(name: string): Backend {
  const { data } = backendSchema.safeParse(name);
  if (data) return data;
  const workers = BACKENDS.filter((backend) => backend !== 'anthropic' && backend !== 'openai');
  throw invalid(`There is no worker called "${oneLine(name, 60)}". Use one of: ${workers.join(', ')}.`);
}

function createWorker(name: Backend, options: WorkersOptions): Worker {
  const located = locateWorker(options.config, name, options.root);
  if ('problem' in located) throw failed(located.problem);
  const { argv } = located;
  return {
    name,
    label: `command (${basename(argv[0])})`,
    permissions: 'whatever the program does',
    run: inFolder(options, (attempt) => runCommand(argv, attempt)),
  };
}

/** Gives each attempt a folder of its own, with the prompt in it. */
function inFolder({ scratch, terminals }: WorkersOptions, runner: Runner): Worker['run'] {
  return (job, site, signal) =>
    withFolder(scratch, async (folder) => {
      const promptFile = join(folder, 'prompt.md');
      await writeFile(promptFile, job.prompt, { mode: 0o600 });
      if (signal.aborted) return { ending: { kind: 'stopped' }, usage: NO_USAGE, exit_code: null };
      return runner({ job, site, signal, folder, promptFile, terminal: terminals.terminal(job.pane) });
    });
}
