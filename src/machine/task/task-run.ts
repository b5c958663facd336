import { randomUUID } from 'node:crypto';
import { trimMiddle } from '../../state/model/common/text.ts';
import {
  type Check,
  checkName,
  type ProjectCheck,
  uniqueChecks,
  type Verdict,
  withSoundGuesses,
} from '../../state/model/plan/check.ts';
import type { Task } from '../../state/model/plan/task.ts';
import { findSavedWork, findTask, getTask } from '../../state/model/project.ts';
import type { Change } from '../../state/model/proof/change.ts';
import { laneName, type SavedWork } from '../../state/model/run/saved-work.ts';
import type { Placement } from '../../state/model/run/schedule.ts';
import { isCurrent } from '../../state/model/run/schedule.ts';
import { recordBaseline, saveWork } from '../../state/model/transitions/task.ts';
import { InFlight } from '../effects.ts';
import type { CheckSite, Outcome } from '../gates/check-runner.ts';
import type { Ticket } from '../landing/merge-queue.ts';
import { refOf } from '../landing/shelf.ts';
import type { Ports, Worker, Workspace } from '../ports.ts';
import type { LaneView } from '../protocol.ts';
import type { Lease } from '../run/pool.ts';
import type { BaseRun, RunScope } from '../run/scope.ts';

const LONGEST_DIFF = 30_000;

/** The running state of one lane of a task: its workspace, its checks, and access to its saved work. */
export class TaskRun {
  readonly inFlight = new InFlight();
  readonly ports: Ports;
  readonly pane: string;
  readonly ref: string;
  /** Goes into the commit's trailer, by which an interrupted landing is found again. */
  readonly landingId = randomUUID();
  /** How often a commit hook has edited its change. */
  rewrites = 0;
  /** How often a check has edited its change, in this attempt. */
  roundsOfEdits = 0;
  /** How often its box was lost. */
  losses = 0;
  /** The project-wide number of this lane's latest attempt in this run. */
  step: number | null = null;
  /** The run of the project's checks on its base, until its verdicts have been taken. */
  baseRun: BaseRun | null = null;
  /** Its latest place in the merge queue. */
  ticket: Ticket | null = null;
  /** The verdicts on the worker's base, kept while its change is merged onto another. */
  ownBaseline: SavedWork['baseline'] = {};
  /** Whether a change that was beneath it in the gates has since dropped out or changed. */
  areGatesStale: () => boolean = () => false;
  /** This attempt goes through the gates on the worker's base, and not stacked in the queue. */
  isAlone = false;
  /** See `CheckSite.redSince`. */
  readonly #redSince: { base: number; change: number };
  readonly #asAssigned: Task;
  #view: LaneView;
  #spare: { tree: string; workspace: Workspace } | undefined;

  constructor(
    readonly run: RunScope,
    readonly placement: Placement,
  ) {
    this.ports = run.ports;
    const project = this.ports.store.project();
    this.#asAssigned = getTask(project, placement.task_id);
    this.#redSince = { base: run.lastAttemptEnd, change: run.lastAttemptEnd };
    this.pane = laneName(placement);
    this.ref = refOf(project, placement);
    this.#view = {
      task_id: placement.task_id,
      lane: placement.lane,
      pane: this.pane,
      stage: 'prepare',
      worker: placement.worker,
      attempt: this.nextAttempt,
      started_at: this.ports.now().toISOString(),
      activity: '',
      needs_you: false,
      held: false,
      can_take_over: false,
    };
    this.ports.panes.open(this.pane);
  }

  get isCurrent(): boolean {
    return isCurrent(this.ports.store.project(), this.placement);
  }

  get task(): Task {
    const task = findTask(this.ports.store.project(), this.placement.task_id);
    return task?.serial === this.placement.serial ? task : this.#asAssigned;
  }

  get saved(): SavedWork {
    const saved = findSavedWork(this.ports.store.project(), this.placement);
    if (!saved) throw new Error(`${this.pane} has not been prepared`);
    return saved;
  }

  /** The user has added a remark since its last worker got its prompt. */
  get hasUnheardRemark(): boolean {
    const { length } = this.task.annotations;
    return (findSavedWork(this.ports.store.project(), this.placement)?.remarks_heard ?? length) < length;
  }

  /** Its change has been merged onto a different base than the worker's. */
  get isMerged(): boolean {
    return this.saved.unmerged !== undefined;
  }

  get lease(): Lease {
    const lease = this.run.leases.get(this.placement);
    if (!lease) throw new Error(`${this.pane} has no workspace`);
    return lease;
  }

  get workspace(): Workspace {
    return this.lease.workspace;
  }

  /** Replaces any workspace that the lane has. */
  async takeWorkspace(preferred?: number): Promise<void> {
    const lease = await this.run.takeWorkspace(preferred);
    this.releaseWorkspace();
    this.run.leases.set(this.placement, lease);
  }

  releaseWorkspace(): void {
    this.run.leases.get(this.placement)?.release();
    this.run.leases.delete(this.placement);
  }

  noteAttemptEnd(): void {
    this.run.lastAttemptEnd = this.run.checks.moment();
    this.#redSince.change = this.run.lastAttemptEnd;
  }

  get worker(): Worker {
    return this.ports.workers.get(this.placement.worker);
  }

  /** The number of the attempt being judged, which may be from an earlier run. */
  get judgedStep(): number | null {
    return this.step ?? findSavedWork(this.ports.store.project(), this.placement)?.claim?.step ?? null;
  }

  /** Racing lanes count their attempts apart. */
  get nextAttempt(): number {
    const saved = findSavedWork(this.ports.store.project(), this.placement);
    return 1 + (this.placement.lane === 0 ? this.task.attempts : (saved?.failures ?? 0) + (saved?.clashes ?? 0));
  }

  /** The checks detected on the base and in the present files, guesses included. */
  detectedChecks(): ProjectCheck[] {
    const onBase = this.run.policy.detects_checks ? this.saved.detected : [];
    return uniqueChecks([...onBase, ...this.ports.projectChecks(this.workspace.files.dir)]);
  }

  projectChecks(): Check[] {
    const { guesses } = this.ports.store.project();
    return withSoundGuesses(this.detectedChecks(), (name) => guesses?.[name] === true);
  }

  checkNamed(name: string): Check | undefined {
    return uniqueChecks([...this.task.checks, ...this.projectChecks()]).find((check) => checkName(check) === name);
  }

  save(patch: Partial<SavedWork>): void {
    this.ports.store.update(saveWork, this.placement, patch);
  }

  show(patch: Partial<LaneView>): void {
    this.#view = { ...this.#view, ...patch };
    this.run.show(this.#view);
  }

  hide(): void {
    this.ports.panes.close(this.pane);
    this.run.hide(this.#view);
  }

  site(tree: string, on: CheckSite['on']): CheckSite {
    const { workspace, pane, placement, saved } = this;
    const redSince = on === 'base' ? this.#redSince.base : this.#redSince.change;
    return { workspace, pane, task_id: placement.task_id, tree, present: saved.change.tree, on, redSince };
  }

  /** Runs a check on `tree`. If the workspace holds another tree, it is switched for as long as the check takes. */
  check(check: Check, tree: string, on: CheckSite['on'], signal: AbortSignal): Promise<Outcome> {
    return this.#checkAt(check, this.site(tree, on), signal);
  }

  /** Like `check`, but never in the user's own files. */
  async checkAside(check: Check, tree: string, on: CheckSite['on'], signal: AbortSignal): Promise<Outcome> {
    if (!this.run.policy.in_place) return this.check(check, tree, on, signal);
    const present = this.saved.change.tree;
    if (this.#spare?.tree !== present)
      this.#spare = { tree: present, workspace: await this.ports.repository.spare(present, this.pane, signal) };
    const { workspace } = this.#spare;
    this.run.checks.forget(check, tree);
    return this.#checkAt(check, { ...this.site(tree, on), workspace }, signal);
  }

  /** The results behind a verdict. The check runs again if they are no longer known. */
  async recall(check: Check, verdict: Verdict, signal: AbortSignal): Promise<Outcome> {
    const on = verdict.tree === this.saved.change.tree ? 'change' : 'base';
    return this.run.checks.recall(verdict) ?? this.check(check, verdict.tree, on, signal);
  }

  async onBase(check: Check, signal: AbortSignal): Promise<Outcome> {
    const verdict = (await this.baseline([check], signal))[checkName(check)];
    if (!verdict) throw new Error(`${checkName(check)} has no verdict on the base`);
    return this.recall(check, verdict, signal);
  }

  /** How the checks did on the base. Those that have not run there yet do so now. */
  async baseline(checks: readonly Check[], signal: AbortSignal): Promise<Record<string, Verdict>> {
    const { baseline, change } = this.saved;
    const missing = checks.filter((check) => !Object.hasOwn(baseline, checkName(check)));
    if (missing.length === 0) return baseline;
    const verdicts: Verdict[] = [];
    for (const check of missing) verdicts.push((await this.check(check, change.base, 'base', signal)).verdict);
    this.ports.store.update(recordBaseline, this.placement, verdicts);
    return this.saved.baseline;
  }

  #checkAt(check: Check, site: CheckSite, signal: AbortSignal): Promise<Outcome> {
    this.show({ activity: checkName(check) });
    return this.run.checks.run(check, site, signal);
  }

  /** A change as a diff for the prompt of a worker that has to make it again. */
  async earlierDiff(change: Change): Promise<string> {
    return trimMiddle(this.ports.redact(await this.ports.repository.diff(change)), LONGEST_DIFF);
  }
}
