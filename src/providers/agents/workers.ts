/** Creates the worker for a backend: a model API, an ACP agent, an agent CLI or a command. */

import { basename, join } from 'node:path';
import type { Worker, WorkerResult } from '../../machine/ports.ts';
import { failed } from '../../state/model/common/errors.ts';
import type { Env } from '../../state/model/common/values.ts';
import { type Backend, isApi, modelOf } from '../../state/model/config/config.ts';
import { NO_USAGE } from '../../state/model/run/usage.ts';
import { stateOf } from '../sandbox/cli-state.ts';
import { acpWorker } from './acp/index.ts';
import { apiWorker } from './api/worker/worker.ts';
import type { ProgramAttempt } from './attempt.ts';
import { locateWorker } from './availability.ts';
import { cliBilling } from './clis/accounts.ts';
import type { Argv } from './clis/executable.ts';
import { CLIS, type CliName, isCli } from './clis/index.ts';
import { runCli } from './clis/worker/index.ts';
import { runCommand } from './command/worker.ts';
import { idleLimit } from './idle-timer.ts';
import { bringProgram } from './in-box.ts';
import type { WorkersOptions } from './worker-options.ts';
import { isAttended } from './worker-options.ts';

type Runner = (attempt: ProgramAttempt) => Promise<WorkerResult>;

/** Creates the worker for a backend. Throws if the backend is not configured or not installed. */
export function createWorker(name: Backend, options: WorkersOptions): Worker {
  if (isApi(name)) return apiWorker(name, options);
  if (name === 'acp') return acpWorker(options);
  const located = locateWorker(options.config, name, options.root);
  if ('problem' in located) throw failed(located.problem);
  return isCli(name) ? cliWorker(name, located, options) : commandWorker(located, options);
}

function commandWorker({ argv, env }: { argv: Argv; env?: Env }, options: WorkersOptions): Worker {
  return {
    name: 'command',
    label: `command (${basename(argv[0])})`,
    permissions: 'whatever the program does',
    canTakeOver: false,
    reportsCost: false,
    reportsAsItGoes: false,
    billing: async () => ({ route: 'unknown', text: 'whichever account the program uses' }),
    run: inFolder(
      'command',
      options,
      withProgram(argv, (found, attempt) => runCommand(found, attempt, env)),
    ),
  };
}

function cliWorker(name: CliName, located: { argv: Argv; env?: Env }, options: WorkersOptions): Worker {
  const { permissions } = options.config.worker;
  const cli = CLIS[name];
  // In a box the CLI has none of the user's settings, so its UI would open with first-run dialogs.
  const isLocal = options.config.executor.kind === 'local';
  const interactive = isLocal && isAttended(options) && cli.ui.listen !== undefined;
  const agent = { ...located, cli, permissions, interactive, model: modelOf(options.config, 'worker', name) };
  return {
    name,
    label: `${name} (${[agent.model, interactive ? 'interactive' : 'headless'].filter(Boolean).join(', ')})`,
    permissions: cli.permissions[permissions],
    canTakeOver: isLocal && !interactive,
    reportsCost: cli.reportsCost,
    reportsAsItGoes: cli.reportsAsItGoes && (isLocal || name === 'claudecode'),
    billing: async (env) =>
      isLocal
        ? cliBilling(name, { config: options.config, root: options.root, env })
        : { route: 'unknown', text: 'the account that its variables name' },
    run: inFolder(
      name,
      options,
      withProgram(agent.argv, (argv, attempt) => runCli({ ...agent, argv }, attempt)),
    ),
  };
}

function withProgram(argv: Argv, run: (argv: Argv, attempt: ProgramAttempt) => Promise<WorkerResult>): Runner {
  return async (attempt) => {
    const found = await bringProgram(argv, attempt);
    if (found) return run(found, attempt);
    const message = `${argv[0]} is not installed where the work runs. Add it to the image, or to the nodes, then run again.`;
    return { ending: { kind: 'refused', refusal: { kind: 'setup', message } }, usage: NO_USAGE, exit_code: null };
  };
}

/** Gives each attempt a folder of its own, with the prompt in it. */
function inFolder(name: Backend, { config, terminals }: WorkersOptions, runner: Runner): Worker['run'] {
  const idle_ms = idleLimit(config);
  return (request, exec, signal) =>
    exec.withFolder(async (folder) => {
      const promptFile = join(folder, 'prompt.md');
      await exec.writeFile(promptFile, request.prompt);
      if (signal.aborted) return { ending: { kind: 'stopped' }, usage: NO_USAGE, exit_code: null };
      const writable = exec.sandboxed ? [folder, ...stateOf(name, { ...process.env, ...exec.env })] : [];
      const spawn: ProgramAttempt['spawn'] = ({ env, ...program }) =>
        exec.spawnTerminal(request.pane, { ...program, cwd: exec.dir, env: { ...request.env, ...env }, writable });
      const run: ProgramAttempt['run'] = ({ env, ...program }) =>
        exec.run(
          { ...program, cwd: exec.dir, env: { ...request.env, ...env }, writable },
          new AbortController().signal,
        );
      return runner({
        request,
        exec,
        signal,
        folder,
        promptFile,
        idle_ms,
        spawn,
        run,
        terminal: terminals.terminal(request.pane),
      });
    });
}
