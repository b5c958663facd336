import { readProc } from './identity.ts';

/**
 * Starting fewer processes than this cannot wrap all the way round the pids, of which there are at least some 30,000.
 */
const FEW = 2000;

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
export function pidBefore(then: PidWatermark | null | undefined): number {
  const now = then && currentPidWatermark();
  return then && now && now.count - then.count < FEW && now.lastPid >= then.lastPid ? then.lastPid : 0;
}
