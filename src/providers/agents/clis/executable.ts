import { spawnSync } from 'node:child_process';
import { accessSync, closeSync, constants, openSync, readSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, resolve } from 'node:path';
import type { Env } from '../../../state/model/common/values.ts';
import type { Config } from '../../../state/model/config/config.ts';

export type Argv = readonly [string, ...string[]];

/** How to start a program, or else why it cannot be started and what to do about it. */
export type Located = { argv: Argv; env?: Env } | { problem: string };

/** Looks up a bare name in PATH. A name with a slash is relative to `root`, or to the home folder after `~/`. */
export function findExecutable(name: string, root: string, path = process.env.PATH ?? ''): string | null {
  if (name.startsWith('~/')) return findExecutable(resolve(homedir(), name.slice(2)), root);
  const folders = name.includes('/') ? [''] : path.split(delimiter).filter(Boolean);
  return folders.map((folder) => resolve(root, folder, name)).find(isExecutable) ?? null;
}

/** Finds the user's worker or supervisor program for the `command` provider. */
export function locateCommand(config: Config, key: keyof Config['command'], root: string): Located {
  const [name, ...args] = config.command[key];
  if (name === undefined) {
    const example = `command: { ${key}: ["./my-${key}"] }`;
    return { problem: `command.${key} is not set. Name your program in .cloop/config.yaml, as in: ${example}` };
  }
  const path = findExecutable(name, root);
  if (path && hasWindowsShebang(path))
    return { problem: `${name} has Windows line endings, so its first line names no program. Save it with LF.` };
  if (path) return { argv: [path, ...args], env: config.profile?.env };
  if (/\s/.test(name))
    return {
      problem: `command.${key} names no program called "${name}". Give arguments as a list: ${JSON.stringify(name.split(/\s+/))}`,
    };
  const problem = name.includes('/')
    ? `is not an executable file. Check the path, which starts at the project's root, or run: chmod +x ${name}`
    : `is not in PATH. Install it, or write ./${name} for a file of the project.`;
  return { problem: `command.${key} names ${name}, which ${problem}` };
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function hasWindowsShebang(path: string): boolean {
  const start = Buffer.alloc(256);
  try {
    const descriptor = openSync(path, 'r');
    readSync(descriptor, start);
    closeSync(descriptor);
  } catch {
    // A file that is executable but not readable cannot be a script.
  }
  return /^#![^\n]*\r\n/.test(start.toString());
}

const SHELL_TIMEOUT_MS = 5000;
const MARK = 'cloop-path';

const shellPaths = new Map<string, string>();

/** The PATH of the user's login shell, or '' if it cannot be read. Cached per shell. */
export function loginShellPath(): string {
  const shell = process.env.SHELL;
  if (!shell) return '';
  const path = shellPaths.get(shell) ?? readShellPath(shell);
  shellPaths.set(shell, path);
  return path;
}

function readShellPath(shell: string): string {
  // Version managers set PATH only in an interactive shell, which would seize the terminal unless detached from it.
  const options = {
    detached: true,
    input: '',
    timeout: SHELL_TIMEOUT_MS,
    killSignal: 'SIGKILL',
    encoding: 'utf8',
  } as const;
  const { stdout } = spawnSync(shell, ['-i', '-l', '-c', `echo ${MARK}; printenv PATH`], options);
  return new RegExp(`${MARK}\\n(.*)`).exec(stdout ?? '')?.[1] ?? '';
}
