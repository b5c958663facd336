import { readFile, stat, writeFile } from 'node:fs/promises';
import type { Executor, PtyProcess } from '../../machine/ports.ts';
import { codeOf, failed } from '../../state/model/common/errors.ts';
import type { Env } from '../../state/model/common/values.ts';
import { decodeText } from '../../state/model/formats/decode.ts';
import { findExecutable } from '../agents/clis/executable.ts';
import { withFolder } from '../agents/clis/scratch.ts';
import type { RunProgram } from '../process/types.ts';
import type { Sandbox } from '../sandbox/index.ts';
import type { Terminals } from '../terminal/types.ts';

/** The folder that an executor serves. */
export interface Place {
  dir: string;
  /** The overrides to apply to the environment that its programs inherit. */
  env(inherited: Env): Env;
  /** Set for a workspace, whose programs may run in a box. */
  workspace?: { top: string; objects: string; objectFormat: string };
}

export interface LocalOptions {
  run: RunProgram;
  terminals: Terminals;
  /** A private folder outside the project. */
  scratch: string;
  secrets: Env;
  sandbox: Sandbox | null;
}

/** Runs programs on this machine, in the sandbox if that is on. */
export function localExecutor({ run, terminals, scratch, secrets, sandbox }: LocalOptions, place: Place): Executor {
  const { dir } = place;
  const confine = sandbox?.around(dir) ?? ((argv) => [...argv]);
  const envWith = (added: Env): Env => ({ ...added, ...place.env({ ...process.env, ...added }) });
  const running = new Set<Pick<PtyProcess, 'end'>>();

  return {
    dir,
    sandboxed: sandbox !== null,
    get env() {
      return envWith(secrets);
    },

    async run({ housekeeping, writable, argv, env, ...request }, signal) {
      const stopper = new AbortController();
      const launch = housekeeping
        ? { argv, env: { ...envWith({}), ...env } }
        : { argv: confine(argv, writable), env: { ...envWith(secrets), ...env } };
      const result = run({ ...request, ...launch }, AbortSignal.any([signal, stopper.signal]));
      const program = {
        async end(): Promise<void> {
          stopper.abort();
          await Promise.allSettled([result]);
        },
      };
      running.add(program);
      return result.finally(() => running.delete(program));
    },

    spawnTerminal(pane, { argv, env, writable, ...request }) {
      const launch = { argv: confine(argv, writable), env: { ...envWith(secrets), ...env } };
      const child = terminals.terminal(pane).spawn({ ...request, ...launch });
      running.add(child);
      void Promise.allSettled([child.exited]).then(() => running.delete(child));
      return child;
    },

    which: async (name) => findExecutable(name, dir, envWith(secrets).PATH),
    withFolder: (body) => withFolder(scratch, body),
    readFile: readSmallFile,
    writeFile: (path, text) => writeFile(path, text, { mode: 0o600 }),
    async stopAll() {
      await Promise.all([...running].map((program) => program.end()));
    },
  };
}

/** An executor for the supervisor's read-only tools: no terminal, no sandbox and none of the project's secrets. */
export function readingExecutor({ run, scratch }: Pick<LocalOptions, 'run' | 'scratch'>, dir: string): Executor {
  const terminal = (): never => {
    throw new Error('Reading takes no terminal');
  };
  return localExecutor({ run, scratch, terminals: { terminal }, secrets: {}, sandbox: null }, { dir, env: () => ({}) });
}

export async function readSmallFile(path: string, maxBytes: number): Promise<string | null> {
  try {
    const file = await stat(path);
    if (!file.isFile() || file.size > maxBytes) throw failed(`expected a file of at most ${maxBytes / 1e6} MB`);
    return decodeText(await readFile(path));
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return null;
    throw error;
  }
}
