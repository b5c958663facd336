import { spawnSync } from 'node:child_process';

const PATIENCE_MS = 5000;
const MARK = 'cloop-path';

const paths = new Map<string, string>();

/** The PATH of the user's login shell, or '' if it cannot be read. Cached per shell. */
export function loginShellPath(): string {
  const shell = process.env.SHELL;
  if (!shell) return '';
  const path = paths.get(shell) ?? ask(shell);
  paths.set(shell, path);
  return path;
}

function ask(shell: string): string {
  // Version managers set PATH only in an interactive shell, which would seize the terminal unless detached from it.
  const options = { detached: true, input: '', timeout: PATIENCE_MS, killSignal: 'SIGKILL', encoding: 'utf8' } as const;
  const { stdout } = spawnSync(shell, ['-i', '-l', '-c', `echo ${MARK}; printenv PATH`], options);
  return new RegExp(`${MARK}\\n(.*)`).exec(stdout ?? '')?.[1] ?? '';
}
