import pLimit from 'p-limit';
import { laneName } from '../../state/model/progress.ts';
import type { RunEnd } from '../../state/model/project.ts';
import { slug } from '../../state/model/text.ts';
import { CheckRunner } from '../check-runner.ts';
import { InFlight } from '../effects.ts';
import { paused } from '../endings.ts';
import type { Policy } from '../policy.ts';
import type { Ports, Workspace } from '../ports.ts';
import type { LaneView } from '../protocol.ts';

/** What the lanes of one run share. */
export class RunScope {
  readonly inFlight = new InFlight();
  readonly checks: CheckRunner;
  /** One landing at a time. */
  readonly mergeQueue = pLimit(1);
  /** One lane at a time moves unfinished work in or out of the user's files. */
  readonly shelving = pLimit(1);
  /** The kinds of workspace whose rules the user has been told. */
  readonly announced = new Set<Workspace['kind']>();
  readonly startedAt: Date;
  readonly #lanes = new Map<string, LaneView>();
  readonly #stepsBefore: number;
  #steps = 0;

  constructor(
    readonly ports: Ports,
    readonly policy: Policy,
    private readonly onLanes: () => void,
  ) {
    this.checks = new CheckRunner(ports, policy.max_concurrent_checks);
    this.startedAt = ports.now();
    this.#stepsBefore = ports.store.project().totals.steps;
  }

  /** The end that a step limit calls for, if no step is left. */
  stepLimit(): RunEnd | null {
    const { steps } = this.policy;
    const { max_steps } = this.ports.store.project();
    if (max_steps !== null && this.#stepsBefore + this.#steps >= max_steps) {
      return {
        kind: 'paused',
        message: `Reached the project's step limit (${max_steps}). Raise it with: cloop run --add-steps 10`,
      };
    }
    return steps !== undefined && this.#steps >= steps ? paused(`Reached the --steps limit (${steps})`) : null;
  }

  takeStep(): void {
    this.#steps++;
  }

  workspace(slot: number | null): Workspace {
    const { repository, store } = this.ports;
    if (slot === null) return repository.inPlace();
    const project = store.project();
    const branch = project.branch ?? `cloop/${slug(project.goal)}`;
    if (project.branch === null) store.save({ ...project, branch });
    return repository.worktree(slot, branch);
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
