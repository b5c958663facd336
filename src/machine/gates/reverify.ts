import {
  type Check,
  type CheckSpec,
  checkName,
  passed,
  uniqueChecks,
  withSoundGuesses,
} from '../../state/model/plan/check.ts';
import type { Task } from '../../state/model/plan/task.ts';
import type { Proof } from '../../state/model/proof/evidence.ts';
import { recordGreenChecks, relabelProofs } from '../../state/model/transitions/checks.ts';
import type { Ports, Workspace } from '../ports.ts';
import type { Reverified } from '../protocol.ts';
import { inChecksPane } from '../run/checks-pane.ts';
import { type CheckRunner, type CheckSite, type Outcome, worsened } from './check-runner.ts';

export interface Reverification {
  workspace: Workspace;
  runner: CheckRunner;
  detects_checks: boolean;
  redSince?: CheckSite['redSince'];
  /** Check only this task, without the project's checks. */
  only?: number;
  /** Further checks to run, which no proof depends on. */
  extra?: readonly CheckSpec[];
}

export interface Regression extends Outcome {
  check: Check;
}

export interface Rerun {
  report: Reverified;
  regressions: Regression[];
  /** Project checks that fail, as they did before any work. */
  inherited: Regression[];
  /** Those of the extra checks that fail. */
  extra: Regression[];
}

/** Reruns the checks behind every proof on the latest tree. Proofs that fail go stale, and those that pass come back. */
export function reverify(ports: Ports, request: Reverification, signal: AbortSignal): Promise<Rerun> {
  return inChecksPane(ports.panes, (pane) => rerun(ports, request, pane, signal));
}

async function rerun(ports: Ports, request: Reverification, pane: string, signal: AbortSignal): Promise<Rerun> {
  const { store } = ports;
  const { workspace, runner, only } = request;
  const tree = await workspace.files.latest(pane, signal);
  const site: CheckSite = {
    workspace,
    pane,
    tree,
    present: tree,
    task_id: null,
    on: 'final',
    redSince: request.redSince ?? 0,
  };
  const tasks = store.project().plan.tasks.filter(({ id, status }) => status === 'done' && (only ?? id) === id);
  const detected = only === undefined ? ports.projectChecks(workspace.files.dir) : [];
  const projectChecks = withSoundGuesses(detected, (name) => store.project().guesses?.[name] === true);
  const taskChecks = uniqueChecks(tasks.flatMap((task) => task.checks));

  const failures = new Map<string, Regression>();
  for (const check of uniqueChecks([...projectChecks, ...taskChecks])) {
    const { verdict, tests } = await runner.runTwice(check, site, signal);
    if (!passed(verdict)) failures.set(checkName(check), { check, verdict, tests });
  }
  const ofTasks = new Set(taskChecks.map(checkName));
  const project: Reverified['project'] = [];
  const inherited: Regression[] = [];
  for (const check of projectChecks) {
    const command = checkName(check);
    const failure = failures.get(command);
    const status = failure?.verdict.status ?? 'passed';
    const already_red =
      failure !== undefined && !ofTasks.has(command) && (await wasAlwaysRed(ports, request, failure, site, signal));
    project.push({ command, status, already_red });
    if (failure && already_red && failures.delete(command)) inherited.push(failure);
  }
  const extra: Regression[] = [];
  for (const check of uniqueChecks(request.extra ?? [])) {
    const outcome = await runner.run(check, site, signal);
    if (!passed(outcome.verdict)) extra.push({ check, ...outcome });
  }
  store.update(recordGreenChecks, project);
  return {
    extra,
    report: { tasks: relabel(ports, tasks, failures), project, ok: failures.size === 0 },
    regressions: [...failures.values()],
    inherited,
  };
}

async function wasAlwaysRed(
  ports: Ports,
  { runner, detects_checks }: Reverification,
  { check, ...now }: Regression,
  site: CheckSite,
  signal: AbortSignal,
): Promise<boolean> {
  const { start } = ports.store.project();
  if (!start) return true;
  const green = start.green[checkName(check)];
  if (green) return false;
  // Every check detected at the start was run then. So the work added this one, and must make it pass.
  if (green === undefined && detects_checks) return false;
  // Run it again on the first base: the earlier failure may have had a cause outside the tree that is fixed by now.
  const then = await runner.run(check, { ...site, tree: start.tree, on: 'base', redSince: runner.moment() }, signal);
  ports.store.update(recordGreenChecks, [then.verdict]);
  return !passed(then.verdict) && worsened(then, now).length === 0;
}

function relabel(
  { store }: Ports,
  checked: readonly Task[],
  failures: ReadonlyMap<string, Regression>,
): Reverified['tasks'] {
  const results = checked.map((task) => {
    const failing = task.checks.map(checkName).filter((name) => failures.has(name));
    // A stale proof can be restored only by running its checks again, so without checks it becomes `unverified`.
    const restored = task.checks.length > 0 ? task.earned : task.proof === 'stale' ? 'unverified' : task.proof;
    const proof: Proof | null = failing.length > 0 ? 'stale' : restored;
    return { task, proof, failing };
  });
  store.update(relabelProofs, results);
  return results.map(({ task: { id, title }, proof, failing }) => ({ id, title, proof, failing }));
}

/** The output of the first few regressions, for a prompt. */
export function outputsOf(regressions: readonly Regression[]): string[] {
  return regressions
    .slice(0, 5)
    .map(({ verdict }) => (verdict.hidden ? 'A hidden check fails.' : `$ ${verdict.command}\n${verdict.output}`));
}
