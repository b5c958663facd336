import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { failed } from '../../state/model/common/errors.ts';

export const HAS_PROC = existsSync('/proc/self/stat');

/** `ps` words a start time by locale and time zone, and two cloops must agree on it. */
export const PS_ENV = { PATH: `/bin:/usr/bin:${process.env.PATH ?? ''}`, LC_ALL: 'C', TZ: 'UTC' };
export const PS_COLUMNS = ['pid', 'ppid', 'pgid', 'stat', 'lstart'].flatMap((column) => ['-o', `${column}=`]);

export interface ProcessStatus {
  pid: number;
  parent: number;
  group: number;
  /** As by Ctrl+Z. */
  suspended: boolean;
  /** One word, which differs between two processes that had the same pid. */
  identity: string;
}

/** When the process started, which tells it from a later one with its pid. Null if it is gone or a zombie. */
export function processIdentity(pid: number): string | null {
  return processStatus(pid)?.identity ?? null;
}

/** Throws if it cannot tell, since a live holder of the lock must never be taken for dead. */
export function processStatus(pid: number): ProcessStatus | null {
  if (!Number.isInteger(pid) || pid <= 0) return null;
  if (HAS_PROC) return statusFromProc(pid);
  const { stdout, error, signal } = spawnSync('ps', [...PS_COLUMNS, '-p', String(pid)], {
    env: PS_ENV,
    encoding: 'utf8',
  });
  if (wasForUs(signal)) return processStatus(pid);
  if (error || signal)
    throw failed(`Could not run ps (${error?.message ?? signal}). Close some programs, then try again.`);
  return statusFromPs(stdout);
}

/** A signal to cloop's process group, as from Ctrl+C or a closed terminal, ends a `ps` that cloop is waiting for. */
export function wasForUs(signal: unknown): boolean {
  return signal === 'SIGINT' || signal === 'SIGHUP' || signal === 'SIGTERM';
}

/** /proc counts start times from boot, so they repeat after the next one. */
const BOOT = readProc('sys/kernel/random/boot_id')?.slice(0, 8) ?? '';

export function statusFromProc(pid: number): ProcessStatus | null {
  const stat = readProc(`${pid}/stat`);
  if (!stat) return null;
  // The name before these fields may itself hold spaces and brackets.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ', 20);
  if (fields[0] === 'Z' || fields[0] === 'X') return null;
  const suspended = fields[0] === 'T';
  return { pid, parent: Number(fields[1]), group: Number(fields[2]), suspended, identity: `${fields[19]}@${BOOT}` };
}

/** Reads a line that starts with `PS_COLUMNS`. */
export function statusFromPs(line: string): ProcessStatus | null {
  const [pid, parent, group, state, ...started] = line.trim().split(/\s+/, 9);
  if (!state || state.startsWith('Z') || started.length < 5) return null;
  const suspended = state.startsWith('T');
  return { pid: Number(pid), parent: Number(parent), group: Number(group), suspended, identity: started.join('_') };
}

/** Null if the process is gone, or is not ours to look at. */
export function readProc(path: string): string | null {
  try {
    return readFileSync(`/proc/${path}`, 'utf8');
  } catch {
    return null;
  }
}
