import { readProc } from './identity.ts';

/** So few processes cannot use up a system's pids, which number at least some thirty thousand. */
const FEW = 2000;

/** How far Linux had got in starting processes. */
export interface PidWatermark {
  count: number;
  lastPid: number;
}

/** Null where the system does not say. */
export function currentPidWatermark(): PidWatermark | null {
  const count = Number(/^processes (\d+)/m.exec(readProc('stat') ?? '')?.[1]);
  const lastPid = Number(readProc('sys/kernel/ns_last_pid'));
  return count > 0 && lastPid > 0 ? { count, lastPid } : null;
}

/** A pid above which lies every process that has started since. Pids go up until they wrap, and then it is 0. */
export function pidBefore(then: PidWatermark | null | undefined): number {
  const now = then && currentPidWatermark();
  return then && now && now.count - then.count < FEW && now.lastPid >= then.lastPid ? then.lastPid : 0;
}
