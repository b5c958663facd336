import pLimit from 'p-limit';
import type { Verdict } from '../../state/model/plan/check.ts';
import type { Project, RunEnd } from '../../state/model/project.ts';
import { laneName } from '../../state/model/run/saved-work.ts';
import type { Placement } from '../../state/model/run/schedule.ts';
import { usageSince } from '../../state/model/run/usage.ts';
import { InFlight } from '../effects.ts';
import { CheckRunner } from '../gates/check-runner.ts';
import { gatingJudges, type Judge } from '../gates/judging/panel.ts';
import { MergeQueue } from '../landing/merge-queue.ts';
import type { Ports } from '../ports.ts';
import type { LaneView } from '../protocol.ts';
import { atLimit } from './endings.ts';
import type { Policy, RunSpending, Runtime } from './policy.ts';
import { type Lease, leaseInPlace, type WorkspacePool } from './pool.ts';
import { budgetEnd } from './spending.ts';

export interface BaseResult {
  /** Set if the run cannot go on. */
  end: RunEnd | null;
  verdicts: Verdict[];
}

/** A run of the project's checks on a base, shared by all the lanes that start from that tree. */
export interface BaseRun {
  tree: string;
  /** Never rejects. */
  result: Promise<BaseResult>;
  /** No worker starts before this. */
  headStart: Promise<void>;
  /** Stops it from writing to the pane of the lane that started it. */
  leavePane(): void;
}

/** What the lanes of one run share. */
export class RunScope implements Runtime {
  readonly inFlight = new InFlight();
  readonly checks: CheckRunner;
  readonly mergeQueue = new MergeQueue();
  /** Keyed by tree. */
  readonly baseRuns = new Map<string, BaseRun>();
  /** The check runner's `moment()` when a worker last ended. */
  lastAttemptEnd = 0;
  /** Where each lane works. */
  readonly leases = new Map<Placement, Lease>();
  /** One lane at a time moves unfinished work in or out of the user's files. */
  readonly shelving = pLimit(1);
  /** Its tasks start from commits alone. A run that resumes such work is isolated too. */
  readonly isolated: boolean;
  /** Null in place, and until the work begins. */
  workspaces: WorkspacePool | null = null;
  /** For each running worker, by pane: the function that takes it over. */
  readonly takeovers = new Map<string, () => void>();
  /** For each running worker: the function that stops it, so that its next attempt gets the user's remark. */
  readonly interruptions = new Map<Placement, () => void>();
  /** Read once, so that no worker can change who judges it. */
  readonly judges: readonly Judge[];
  readonly startedAt: Date;
  /** The project as this run found it. */
  readonly before: Project;
  /** Add this to `steps` to get the goal's number of attempts. */
  #goalSteps: number;
  readonly spending: RunSpending;
  /** The attempts started in this run. */
  steps = 0;
  iterations = 0;
  readonly #lanes = new Map<string, LaneView>();
  #background = { tasks: new InFlight(), stop: new AbortController() };
  #conventional: Promise<boolean> | undefined;

  constructor(
    readonly ports: Ports,
    readonly policy: Policy,
    private readonly onLanes: () => void,
    /** Ends the run, for a fault outside any lane. */
    readonly halt: (end: RunEnd) => void,
  ) {
    this.checks = new CheckRunner(ports, policy.max_concurrent_checks);
    this.startedAt = ports.now();
    this.judges = gatingJudges(this);
    this.before = ports.store.project();
    this.#goalSteps = this.before.totals.steps;
    this.spending = { before: this.before.totals.usage };
    const resumesIsolated = this.before.progress.some(({ isolated }) => isolated);
    this.isolated = !policy.in_place && policy.commit && (policy.isolate || resumesIsolated);
  }

  /** How the run ends if a limit forbids another attempt. Otherwise null. */
  limit(): RunEnd | null {
    const { steps } = this.policy;
    const { max_steps } = this.ports.store.project();
    if (max_steps !== null && this.#goalSteps + this.steps >= max_steps)
      return atLimit(`the project's attempt limit (${max_steps})`, 'Raise it with: cloop run --add-steps 10');
    return steps !== undefined && this.steps >= steps ? atLimit(`the --steps limit (${steps})`) : this.spendingLimit();
  }

  /** The next goal's totals start from zero, while this run's limits keep counting. */
  leaveGoal({ totals }: Project): void {
    this.spending.before = usageSince(totals.usage, this.spending.before);
    this.#goalSteps = -this.steps;
    this.workspaces = null;
  }

  spendingLimit(): RunEnd | null {
    return budgetEnd(this);
  }

  async takeWorkspace(preferred?: number): Promise<Lease> {
    if (this.policy.in_place) return leaseInPlace(this.ports.repository.userCheckout());
    if (!this.workspaces) throw new Error('A task was started before the workspaces were prepared');
    return this.workspaces.take(preferred);
  }

  prepareWorkspaceAhead(): Promise<void> {
    return this.inBackground(async (signal) => this.workspaces?.prepareAhead(signal));
  }

  /** For work that belongs to no lane. */
  inBackground<T>(act: (signal: AbortSignal) => Promise<T>): Promise<T> {
    return this.#background.tasks.track(act(this.#background.stop.signal));
  }

  async stopBackground(): Promise<void> {
    this.#background.stop.abort();
    await this.#background.tasks.settled();
    this.#background.stop = new AbortController();
  }

  /** Whether its commit messages are Conventional Commits. */
  conventional(): Promise<boolean> {
    const style = this.policy.commit_style;
    this.#conventional ??=
      style === 'auto' ? this.ports.repository.usesConventionalCommits() : Promise.resolve(style === 'conventional');
    return this.#conventional;
  }

  lanes(): LaneView[] {
    return [...this.#lanes.values()];
  }

  show(view: LaneView): void {
    this.#lanes.set(laneName(view), view);
    this.onLanes();
  }

  hide(view: LaneView): void {
    this.#lanes.delete(laneName(view));
    this.onLanes();
  }
}
