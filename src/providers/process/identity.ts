import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { failed } from '../../state/model/common/errors.ts';

export const HAS_PROC = existsSync('/proc/self/stat');

/**
 * `ps` formats start times by locale and time zone. Both are fixed here, so that every cloop reads the same identity.
 */
export const PS_ENV = { PATH: `/bin:/usr/bin:${process.env.PATH ?? ''}`, LC_ALL: 'C', TZ: 'UTC' };
export const PS_COLUMNS = ['pid', 'ppid', 'pgid', 'stat', 'lstart'].flatMap((column) => ['-o', `${column}=`]);

export interface ProcessStatus {
  pid: number;
  parent: number;
  group: number;
  /** Stopped, as by Ctrl+Z. */
  suspended: boolean;
  /** One word, which differs between two processes that had the same pid. */
  identity: string;
}

/** A process's start time, which tells it from a later one with the same pid. Null if it is gone or a zombie. */
export function processIdentity(pid: number): string | null {
  return processStatus(pid)?.identity ?? null;
}

/** Null if the process is gone. Throws if that cannot be determined, since a live lock holder must never seem dead. */
export function processStatus(pid: number): ProcessStatus | null {
  if (!Number.isInteger(pid) || pid <= 0) return null;
  if (HAS_PROC) return statusFromProc(pid);
  const { stdout, error, signal } = spawnSync('ps', [...PS_COLUMNS, '-p', String(pid)], {
    env: PS_ENV,
    encoding: 'utf8',
  });
  if (wasGroupSignal(signal)) return processStatus(pid);
  if (error || signal)
    throw failed(`Could not run ps (${error?.message ?? signal}). Close some programs, then try again.`);
  return statusFromPs(stdout);
}

/** Whether `ps` was probably killed by a signal to cloop's own process group, as from Ctrl+C or a closed terminal. */
export function wasGroupSignal(signal: unknown): boolean {
  return signal === 'SIGINT' || signal === 'SIGHUP' || signal === 'SIGTERM';
}

/** Part of every identity, since /proc counts start times from boot and they repeat after a reboot. */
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

/** Null if the process is gone or cannot be read. */
export function readProc(path: string): string | null {
  try {
    return readFileSync(`/proc/${path}`, 'utf8');
  } catch {
    return null;
  }
}
