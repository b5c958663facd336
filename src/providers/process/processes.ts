import { Guard } from './guard.ts';
import { HostRecord } from './host-record.ts';
import { processIdentity } from './identity.ts';
import { endMembers, findMembers, type Leader, type TreeSelector } from './members.ts';
import { currentPidWatermark } from './process-table.ts';
import type { ProcessTree, ProcessTrees } from './types.ts';

export interface ProcessesOptions {
  /** A private folder of this project, for the records. */
  dir: string;
  /** Added to the environment of every process tree. */
  env: Readonly<Record<string, string>>;
}

/** Tracks every process tree of one host. None outlives the host, however it dies. */
export class Processes implements ProcessTrees {
  readonly #options: ProcessesOptions;
  readonly #record: HostRecord;
  readonly #host: Leader = { pid: process.pid, identity: processIdentity(process.pid) };
  /** The live trees, each with the leaders that it has adopted. */
  readonly #trees = new Map<ProcessTree, Leader[]>();
  #started = 0;
  #guard: Guard | null = null;

  constructor(options: ProcessesOptions) {
    this.#options = options;
    this.#record = new HostRecord(options.dir);
  }

  start(): ProcessTree {
    // The full stop keeps the marker of tree 1 from matching that of tree 12.
    const value = `${++this.#started}.`;
    const marker = `${this.#record.variable}=${value}`;
    const leaders: Leader[] = [];
    const pidWatermark = currentPidWatermark();
    let ending: Promise<void> | undefined;
    const end = async (): Promise<void> => {
      await endMembers({ marker, leaders, since: leaders[0]?.identity ?? this.#host.identity, pidWatermark });
      this.#trees.delete(tree);
      if (this.#guard) this.#publish();
    };
    const tree: ProcessTree = {
      env: { ...this.#options.env, [this.#record.variable]: value },
      adopt: (pid) => {
        leaders.push({ pid, identity: processIdentity(pid) });
        this.#publish();
      },
      end: () => (ending ??= end()),
    };
    this.#trees.set(tree, leaders);
    if (!this.#guard?.alive) this.#publish();
    return tree;
  }

  /** Whether `pid` is a member of a live tree. */
  async owns(pid: number): Promise<boolean> {
    if (this.#trees.size === 0) return false;
    return (await findMembers(this.#selector())).some((member) => member.pid === pid);
  }

  /**
   * Ends the processes that dead hosts left behind, and removes their records. `endedAt` is when their guards finished
   * killing them. It is null if that is unknown, or if any process was still alive.
   */
  async sweep(): Promise<{ endedAt: Date | null }> {
    const dead = HostRecord.all(this.#options.dir).filter((record) => !isAlive(record.read()?.host));
    const times = await Promise.all(dead.map(sweepRecord));
    const known = times.filter((time) => time !== null).map(Number);
    return { endedAt: known.length > 0 && known.length === times.length ? new Date(Math.max(...known)) : null };
  }

  /** Ends every tree, then dismisses the guard. */
  async close(): Promise<void> {
    if (!this.#guard) return;
    do {
      await Promise.all([...this.#trees.keys()].map((tree) => tree.end()));
      await endMembers(this.#selector());
    } while (this.#trees.size > 0);
    const guard = this.#guard;
    this.#guard = null;
    this.#record.remove();
    await guard?.dismiss();
  }

  #selector(): TreeSelector {
    const leaders = [...this.#trees.values()].flat();
    return { marker: `${this.#record.variable}=`, leaders, since: this.#host.identity };
  }

  #publish(): void {
    const { leaders } = this.#selector();
    if (!this.#guard?.alive) this.#guard = new Guard(this.#record.variable, this.#record.endedFile);
    this.#guard.tell(leaders);
    this.#record.write(this.#host, leaders);
  }
}

async function sweepRecord(record: HostRecord): Promise<Date | null> {
  // Use only live leaders: days may have passed, so a dead leader's group id may have been reused.
  const leaders = record.read()?.leaders.filter(isAlive) ?? [];
  const found = await endMembers({ marker: `${record.variable}=`, leaders, since: null });
  const endedAt = found ? null : record.endedAt();
  record.remove();
  return endedAt;
}

function isAlive(known: Leader | undefined): boolean {
  return known?.identity != null && processIdentity(known.pid) === known.identity;
}
