import { setTimeout as delay } from 'node:timers/promises';
import { codeOf } from '../../state/model/common/errors.ts';
import { HAS_PROC } from './identity.ts';
import type { PidWatermark } from './process-table.ts';
import { type ProcessRow, tableFromProc, tableFromPs } from './process-table.ts';

const GRACE_MS = 2000;
/** A process stuck in the kernel outlasts even SIGKILL, but it runs none of its own code again. */
const GIVE_UP_MS = GRACE_MS + 5000;
const LONGEST_PAUSE_MS = 50;

/** The first process of a tree. `identity` is null if it exited before that could be read. */
export interface Leader {
  pid: number;
  identity: string | null;
}

/** Picks out the processes of one tree, or of all of a host's trees. */
export interface TreeSelector {
  /** Text that appears in each member's environment. */
  marker: string;
  leaders: readonly Leader[];
  /** The identity of a process at least as old as every member. The environments of older processes are not read. */
  since: string | null;
  /** Taken before the first member started. Processes with lower pids are skipped altogether. */
  pidWatermark?: PidWatermark | null;
}

/** The marked processes and the leaders, with their descendants and their groups. guard.sh applies the same rule. */
export async function findMembers({ marker, leaders, since, pidWatermark }: TreeSelector): Promise<ProcessRow[]> {
  const all = await (HAS_PROC ? tableFromProc(marker, since, pidWatermark) : tableFromPs(marker));
  const table = new Map(all.filter((row) => row.pid !== process.pid).map((row) => [row.pid, row]));
  // Keep a leader that has exited: its group may live on, and its pid cannot be reused until the group is empty.
  const notReused = leaders.filter(({ pid, identity }) => !table.has(pid) || table.get(pid)?.identity === identity);
  const roots = new Set(notReused.map((leader) => leader.pid));
  const members: ProcessRow[] = [];
  for (let before = -1; before < members.length; ) {
    before = members.length;
    for (const row of table.values()) {
      if (!(row.marked || roots.has(row.pid) || roots.has(row.parent) || roots.has(row.group))) continue;
      members.push(row);
      roots.add(row.pid);
      table.delete(row.pid);
    }
  }
  return members;
}

/**
 * Sends the members SIGTERM, then SIGKILL after a grace period, and resolves when none is left. Returns whether there
 * were any.
 */
export async function endMembers(selector: TreeSelector): Promise<boolean> {
  const started = performance.now();
  const unkillable = new Set<number>();
  let members = await findMembers(selector);
  const found = members.length > 0;
  // Send SIGTERM only once: a process that starts later may be a member's clean-up, and gets the grace period too.
  for (const { pid } of members) {
    if (!send(pid, 'SIGTERM')) unkillable.add(pid);
    send(pid, 'SIGCONT');
  }
  for (let pause = 2; members.some(({ pid }) => !unkillable.has(pid)); pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
    await delay(pause);
    // Treat every member found as a leader, since an unmarked one cannot be traced once its parent has exited.
    members = await findMembers({ ...selector, leaders: [...selector.leaders, ...members] });
    const elapsed = performance.now() - started;
    if (elapsed < GRACE_MS) continue;
    for (const { pid } of members) if (!send(pid, 'SIGKILL')) unkillable.add(pid);
    if (elapsed > GIVE_UP_MS) break;
  }
  return found;
}

/** Returns false if the process belongs to another user, as under sudo. */
function send(pid: number, signal: NodeJS.Signals): boolean {
  try {
    return process.kill(pid, signal);
  } catch (error) {
    return codeOf(error) !== 'EPERM';
  }
}
