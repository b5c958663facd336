/**
 * All that the charts need from the outside world. The host supplies the real things; tests script them.
 * An expected failure is a value. A port throws `CloopError` only for what no retry of the task could mend.
 */

import type { Env } from '../state/model/common/values.ts';
import type { Secret } from '../state/model/config/secrets.ts';
import type { Check, ProjectCheck, Verdict } from '../state/model/plan/check.ts';
import type { Parse } from '../state/model/proof/syntax.ts';
import type { TestRun } from '../state/model/proof/test-results.ts';
import type { Usage } from '../state/model/run/usage.ts';
import type { Billing, PriceList, Supervisor, SupervisorChoice, TaskPanes, Workers } from './ports/agents.ts';
import type { Executor } from './ports/execution.ts';
import type { Repository } from './ports/files.ts';
import type { Learnings, Library, Store } from './ports/storage.ts';

export type * from './ports/agents.ts';
export type * from './ports/execution.ts';
export type * from './ports/files.ts';
export type * from './ports/storage.ts';

/** A profile's name goes wherever these say `backend`. */
export interface Ports {
  store: Store;
  library: Library;
  learnings: Learnings;
  /** With no model named, it uses the backend's configured model. */
  supervisor(choice: SupervisorChoice): Supervisor;
  workers: Workers;
  /** Who pays for this backend. Never rejects. */
  billing(backend: string): Promise<Billing>;
  /** The config's prices, falling back to the built-in price list. */
  prices(backend: string): Promise<PriceList>;
  repository: Repository;
  /** With a pane, output goes there as it comes. Once `signal` aborts, it rejects as soon as the check is gone. */
  runCheck(exec: Executor, check: Check, pane: string | undefined, signal: AbortSignal): Promise<CheckResult>;
  /** Like `runCheck`, for a hook or a tool: the command runs exactly as written, and no test results are read. */
  runCommand(
    exec: Executor,
    command: Check,
    pane: string,
    signal: AbortSignal,
    env: Env,
  ): Promise<Omit<Verdict, 'tree'>>;
  parse: Parse;
  panes: TaskPanes;
  /** The project's checks as they stand in this folder: the configured ones, or else those detected now. */
  projectChecks(dir: string): ProjectCheck[];
  /** Ends whatever a dead host left running. Resolves with the time it all ended, if that is known. */
  sweep(): Promise<Date | null>;
  /** Ends every container and cluster job. */
  closeBoxes(): Promise<void>;
  /** Someone has a client attached. */
  isAttended(): boolean;
  /** What the goals that run beside this one have spent today. */
  spentBeside(): Usage;
  redact(text: string): string;
  /** The user's secrets, as they are now. */
  secrets(): Promise<Secret[]>;
  now(): Date;
}

export type CheckResult = Omit<Verdict, 'tree' | 'tests'> & { tests: TestRun | null };
