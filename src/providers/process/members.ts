import { setTimeout as delay } from 'node:timers/promises';
import { codeOf } from '../../state/model/common/errors.ts';
import { HAS_PROC } from './identity.ts';
import type { PidWatermark } from './pid-watermark.ts';
import { type ProcessRow, tableFromProc, tableFromPs } from './process-table.ts';

const GRACE_MS = 2000;
/** A process stuck in the kernel outlasts even SIGKILL, but it runs none of its own code again. */
const GIVE_UP_MS = GRACE_MS + 5000;
const LONGEST_PAUSE_MS = 50;

/** `identity` is null for one that had exited before it could be asked. */
export interface Leader {
  pid: number;
  identity: string | null;
}

/** What tells the members of one family, or of all a host's families, from other processes. */
export interface Traits {
  /** Text in their environment. */
  marker: string;
  leaders: readonly Leader[];
  /** The identity of a process that is no younger than any of them. It saves reading older environments. */
  since: string | null;
  /** From before the first of them started. It saves looking at older processes at all. */
  pidWatermark?: PidWatermark | null;
}

/** The marked processes and the leaders, with their descendants and their groups. guard.sh applies the same rule. */
export async function findMembers({ marker, leaders, since, pidWatermark }: Traits): Promise<ProcessRow[]> {
  const all = await (HAS_PROC ? tableFromProc(marker, since, pidWatermark) : tableFromPs(marker));
  const table = new Map(all.filter((row) => row.pid !== process.pid).map((row) => [row.pid, row]));
  // A group outlives its leader, whose pid cannot go to another process until the group is empty.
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

/** Asks the members to end, forces those that stay, and resolves when none is left. Tells whether there were any. */
export async function endMembers(traits: Traits): Promise<boolean> {
  const started = performance.now();
  const beyondReach = new Set<number>();
  let members = await findMembers(traits);
  const found = members.length > 0;
  // What starts after this may be their cleaning up, so it is left alone until the grace is over.
  for (const { pid } of members) {
    if (!send(pid, 'SIGTERM')) beyondReach.add(pid);
    send(pid, 'SIGCONT');
  }
  for (let pause = 2; members.some(({ pid }) => !beyondReach.has(pid)); pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
    await delay(pause);
    // An unmarked member loses its last tie when its parent ends, so each one found is remembered.
    members = await findMembers({ ...traits, leaders: [...traits.leaders, ...members] });
    const elapsed = performance.now() - started;
    if (elapsed < GRACE_MS) continue;
    for (const { pid } of members) if (!send(pid, 'SIGKILL')) beyondReach.add(pid);
    if (elapsed > GIVE_UP_MS) break;
  }
  return found;
}

/** False if the process is another user's, as under sudo. */
function send(pid: number, signal: NodeJS.Signals): boolean {
  try {
    return process.kill(pid, signal);
  } catch (error) {
    return codeOf(error) !== 'EPERM';
  }
}
