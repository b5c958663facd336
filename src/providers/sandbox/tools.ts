/** Each system's sandbox tool, and how the rules become its arguments. */
import { realpathSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import type { Rule } from './layout.ts';

export interface SandboxTool {
  program: string;
  /** Advice for when the tool is missing. `repair` is for when it does not work. */
  install: string;
  repair: string;
  /** The arguments that go between the tool and the confined command. */
  args(rules: readonly Rule[]): string[];
}

const bubblewrap: SandboxTool = {
  program: 'bwrap',
  install: 'Install bubblewrap (on Debian or Ubuntu: sudo apt install bubblewrap)',
  repair: 'It needs user namespaces, which containers and some AppArmor settings withhold. Allow them',
  args: (rules) => [
    ...['--ro-bind', '/', '/', '--dev', '/dev'],
    // Hide other processes and drop capabilities: /proc entries and root's power to mount are both ways out.
    ...['--unshare-pid', '--proc', '/proc', '--unshare-ipc', '--cap-drop', 'ALL'],
    // Empty temporary folders also hide the sockets in the real ones, including the host's.
    ...temporaryFolders().flatMap((folder) => ['--tmpfs', folder]),
    ...rules.flatMap(mount),
    '--',
  ],
};

function mount({ path, access }: Rule): string[] {
  if (access !== 'none') return [access === 'write' ? '--bind' : '--ro-bind', path, path];
  return statSync(path).isDirectory() ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path];
}

const seatbelt: SandboxTool = {
  program: 'sandbox-exec',
  install: 'Put /usr/bin in PATH',
  repair: 'It does not work inside another sandbox. Start cloop from a plain terminal',
  args(rules) {
    const open = ['/dev', ...temporaryFolders()].map((path): Rule => ({ path, access: 'write' }));
    const all = [...open, ...rules];
    // Paths go in as parameters, so that none needs quoting.
    const clauses = all.map(({ access }, index) => CLAUSES[access](`(subpath (param "P${index}"))`));
    const profile = ['(version 1)', '(allow default)', '(deny file-write*)', ...clauses].join('\n');
    return [...all.flatMap(({ path }, index) => ['-D', `P${index}=${path}`]), '-p', profile];
  },
};

/** A hidden folder's metadata stays readable, or no path through it to a worktree could be resolved. */
const CLAUSES: Record<Rule['access'], (where: string) => string> = {
  write: (where) => `(allow file-read-data file-write* ${where})`,
  read: (where) => `(allow file-read-data ${where}) (deny file-write* ${where})`,
  none: (where) => `(deny file-read-data file-write* ${where}) (deny network-outbound (remote unix-socket ${where}))`,
};

function temporaryFolders(): string[] {
  return [...new Set(['/tmp', tmpdir()].map((folder) => realpathSync(folder)))];
}

export const TOOLS: Partial<Record<NodeJS.Platform, SandboxTool>> = { linux: bubblewrap, darwin: seatbelt };
