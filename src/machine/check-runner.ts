import pLimit, { type LimitFunction } from 'p-limit';
import { type Check, checkName, passed, type Verdict } from '../state/model/check.ts';
import type { Happening } from '../state/model/journal.ts';
import { formatDuration } from '../state/model/text.ts';
import { inform, warn } from './effects.ts';
import type { Ports, Workspace } from './ports.ts';

type CheckRan = Extract<Happening, { type: 'check.ran' }>;

/** Where a check runs, and on whose behalf. The workspace's files must be at `tree`. */
export interface CheckSite extends Pick<CheckRan, 'task_id' | 'on'> {
  workspace: Workspace;
  pane: string;
  tree: string;
}

const HEADINGS = {
  base: 'Check, before the work',
  change: 'Check',
  tests_only: 'Check with only the new tests, which must fail',
  unedited: 'Check without the edits to protected files',
  final: 'Final check',
};

/** Runs checks a few at a time, and reuses a pass for the same command on the same tree. */
export class CheckRunner {
  readonly #ports: Ports;
  readonly #limit: LimitFunction;
  readonly #passes = new Map<string, Verdict>();

  constructor(ports: Ports, concurrency: number) {
    this.#ports = ports;
    this.#limit = pLimit(concurrency);
  }

  knownPass(check: Check, tree: string): Verdict | undefined {
    return this.#passes.get(`${tree} ${checkName(check)}`);
  }

  async run(check: Check, site: CheckSite, signal: AbortSignal): Promise<Verdict> {
    signal.throwIfAborted();
    return this.knownPass(check, site.tree) ?? this.#limit(() => this.#execute(check, site, signal));
  }

  /** Gives a failing check a second chance. A pass on the second is flaky. */
  async runTwice(
    check: Check,
    site: CheckSite,
    signal: AbortSignal,
    first?: Verdict,
  ): Promise<{ verdict: Verdict; flaky: boolean }> {
    const verdict = first ?? (await this.run(check, site, signal));
    if (passed(verdict)) return { verdict, flaky: false };
    inform(this.#ports.store, `Running \`${verdict.command}\` once more, in case it is flaky.`);
    const second = await this.run(check, site, signal);
    if (passed(second)) warn(this.#ports.store, `Flaky: \`${second.command}\` failed, then passed on the same files.`);
    return { verdict: second, flaky: passed(second) };
  }

  async #execute(
    check: Check,
    { workspace, pane, tree, task_id, on }: CheckSite,
    signal: AbortSignal,
  ): Promise<Verdict> {
    const { panes, store } = this.#ports;
    signal.throwIfAborted();
    panes.say(pane, `${HEADINGS[on]}: ${checkName(check)}`);
    const result = await this.#ports.runCheck(workspace.exec, check, pane, signal);
    const left = await workspace.files.current(tree);
    const verdict: Verdict = { ...result, tree, ...(left !== tree && { left }) };
    const { command, status, duration_ms } = verdict;
    const expected = on === 'tests_only' && status === 'failed' ? ', as it must' : '';
    panes.say(pane, `${status.replaceAll('_', ' ')} in ${formatDuration(duration_ms)}${expected}`);
    store.note({ type: 'check.ran', task_id, on, command, status, duration_ms });
    if (passed(verdict)) this.#passes.set(`${tree} ${checkName(check)}`, verdict);
    return verdict;
  }
}
