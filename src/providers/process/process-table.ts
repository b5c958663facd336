import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import {
  type ProcessStatus,
  PS_COLUMNS,
  PS_ENV,
  readProc,
  statusFromProc,
  statusFromPs,
  wasGroupSignal,
} from './identity.ts';

export interface ProcessRow extends ProcessStatus {
  /** Whether its environment holds the marker. */
  marked: boolean;
}

const LISTINGS = 4;
const EXEC_PAUSES_MS = [1, 4, 15];

/**
 * Lists live processes, skipping those known to predate `pidWatermark`. Any that started before `since` is taken to be
 * unmarked.
 */
export async function tableFromProc(
  marker: string,
  since: string | null,
  pidWatermark?: PidWatermark | null,
): Promise<ProcessRow[]> {
  const earliest = Number.parseInt(since ?? '0', 10);
  const rows: ProcessRow[] = [];
  const seen = new Set<string>();
  // A process can fork and exit while the table is read, so the listing is repeated until it shows nothing new.
  for (let listing = 0; listing < LISTINGS; listing++) {
    const names = readdirSync('/proc');
    const old = pidBefore(pidWatermark);
    const fresh = names.filter((name) => Number(name) > old && !seen.has(name));
    if (fresh.length === 0) break;
    for (const name of fresh) seen.add(name);
    const statuses = fresh.flatMap((name) => statusFromProc(Number(name)) ?? []);
    const read = async (status: ProcessStatus): Promise<ProcessRow> => {
      const candidate = Number.parseInt(status.identity, 10) >= earliest;
      return { ...status, marked: candidate && (await environmentOf(status.pid)).includes(marker) };
    };
    rows.push(...(await Promise.all(statuses.map(read))));
  }
  return rows;
}

/** In the middle of an exec a process seems to have no environment, so an empty one is read again. */
async function environmentOf(pid: number): Promise<string> {
  for (const pause of EXEC_PAUSES_MS) {
    const environment = readProc(`${pid}/environ`);
    if (environment !== '') return environment ?? '';
    await delay(pause);
  }
  return readProc(`${pid}/environ`) ?? '';
}

/** Lists every live process, on a system without /proc. */
export async function tableFromPs(marker: string): Promise<ProcessRow[]> {
  return (await listByPs()).split('\n').flatMap((line) => {
    const status = statusFromPs(line);
    return status ? [{ ...status, marked: line.includes(marker) }] : [];
  });
}

function listByPs(): Promise<string> {
  return new Promise((resolve, reject) => {
    const options = { env: PS_ENV, maxBuffer: Number.POSITIVE_INFINITY };
    execFile('ps', ['axeww', ...PS_COLUMNS, '-o', 'command='], options, (error, stdout) => {
      if (!error) resolve(stdout);
      else if (wasGroupSignal(error.signal)) resolve(listByPs());
      else reject(error);
    });
  });
}

/**
 * Starting fewer processes than this cannot wrap all the way round the pids, of which there are at least some 30,000.
 */
const TOO_FEW_TO_WRAP = 2000;

/** How many processes Linux had started at some moment, and the last pid that it had given out. */
export interface PidWatermark {
  count: number;
  lastPid: number;
}

/** Null if the system does not report it. */
export function currentPidWatermark(): PidWatermark | null {
  const count = Number(/^processes (\d+)/m.exec(readProc('stat') ?? '')?.[1]);
  const lastPid = Number(readProc('sys/kernel/ns_last_pid'));
  return count > 0 && lastPid > 0 ? { count, lastPid } : null;
}

/**
 * Every process started since the watermark has a pid above the result. Returns 0 if the pids may have wrapped round.
 */
function pidBefore(then: PidWatermark | null | undefined): number {
  const now = then && currentPidWatermark();
  return then && now && now.count - then.count < TOO_FEW_TO_WRAP && now.lastPid >= then.lastPid ? then.lastPid : 0;
}
