import type { Workspace, Workspaces } from '../ports.ts';

export interface Lease {
  /** Null for the user's own files. */
  readonly number: number | null;
  readonly workspace: Workspace;
  /** A second lease on the same workspace. The workspace is free once all its leases are released. */
  share(): Lease;
  release(): void;
}

/** Hands out the workspaces of a run, one to a lane. */
export class WorkspacePool {
  readonly #holds = new Map<number, number>();
  /** The workspaces that this run has used or prepared, most recent last. */
  readonly #warm = new Set<number>();
  readonly #preparing = new Map<number, Promise<void>>();

  constructor(private readonly workspaces: Workspaces) {}

  get size(): number {
    return this.#warm.size;
  }

  /** `preferred` if it is free, and otherwise the one that needs the least work. */
  async take(preferred?: number): Promise<Lease> {
    const warm = [...this.#warm].reverse();
    const candidates = [preferred ?? [], warm.filter((each) => !this.#preparing.has(each)), warm].flat();
    const number = candidates.find((each) => !this.#holds.has(each)) ?? this.#unused();
    const lease = this.#hold(number);
    await this.#preparing.get(number);
    return lease;
  }

  /** Prepares a workspace for the next `take`. If its set-up fails, the lane that takes it gets the error. */
  async prepareAhead(signal: AbortSignal): Promise<void> {
    const free = [...this.#warm].find((each) => !this.#holds.has(each));
    if (free !== undefined) return this.#preparing.get(free);
    const number = this.#unused();
    const finish = (): void => {
      this.#preparing.delete(number);
      if (!this.#holds.has(number)) this.workspaces.get(number).exec.remote?.rest();
    };
    this.#warm.add(number);
    this.#preparing.set(number, this.workspaces.get(number).files.latest('', signal).then(finish, finish));
    return this.#preparing.get(number);
  }

  #unused(): number {
    let number = 0;
    while (this.#warm.has(number)) number++;
    return number;
  }

  #hold(number: number): Lease {
    this.#holds.set(number, (this.#holds.get(number) ?? 0) + 1);
    this.#warm.add(number);
    const release = (): void => {
      const others = (this.#holds.get(number) ?? 1) - 1;
      if (others > 0) this.#holds.set(number, others);
      else this.#holds.delete(number);
      if (others === 0) this.workspaces.get(number).exec.remote?.rest();
      this.#warm.delete(number);
      this.#warm.add(number);
    };
    return { number, workspace: this.workspaces.get(number), share: () => this.#hold(number), release };
  }
}

export function leaseInPlace(workspace: Workspace): Lease {
  const lease: Lease = { number: null, workspace, share: () => lease, release: () => {} };
  return lease;
}
