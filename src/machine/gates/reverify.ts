import {
  type Check,
  type CheckSpec,
  checkName,
  passed,
  uniqueChecks,
  withSoundGuesses,
} from '../../state/model/plan/check.ts';
import { changedFields } from '../../state/model/plan/history.ts';
import type { Task } from '../../state/model/plan/task.ts';
import { withTasks } from '../../state/model/project.ts';
import type { Proof } from '../../state/model/proof/evidence.ts';
import type { Ports, Workspace } from '../ports.ts';
import type { Reverified } from '../protocol.ts';
import { inChecksPane } from '../run/checks-pane.ts';
import { type CheckRunner, type CheckSite, type Outcome, worsened } from './check-runner.ts';

export interface Reverification {
  workspace: Workspace;
  runner: CheckRunner;
  detects_checks: boolean;
  redSince?: CheckSite['redSince'];
  /** One task alone, without the project's checks. */
  only?: number;
  /** More checks to run there, which no proof rests on. */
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
  rememberGreen(ports, project);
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
  // Every detected check ran at the start, so this one came with the work, and the work has to make it pass.
  if (green === undefined && detects_checks) return false;
  // An earlier red is not trusted: it may have come from something outside the tree that has been mended since.
  const then = await runner.run(check, { ...site, tree: start.tree, on: 'base', redSince: runner.moment() }, signal);
  rememberGreen(ports, [then.verdict]);
  return !passed(then.verdict) && worsened(then, now).length === 0;
}

/** Once a check has passed, its having been red at the start excuses nothing. */
function rememberGreen({ store }: Ports, checks: readonly { command: string; status: string }[]): void {
  const project = store.project();
  const { start } = project;
  const turned = checks.filter(({ command, status }) => status === 'passed' && !start?.green[command]);
  if (!start || turned.length === 0) return;
  const green = { ...start.green, ...Object.fromEntries(turned.map(({ command }) => [command, true])) };
  store.save({ ...project, start: { ...start, green } });
}

function relabel(
  { store }: Ports,
  checked: readonly Task[],
  failures: ReadonlyMap<string, Regression>,
): Reverified['tasks'] {
  const results = new Map(
    checked.map((task) => {
      const failing = task.checks.map(checkName).filter((name) => failures.has(name));
      // With no check to run again, nothing vouches for a proof that went stale.
      const restored = task.checks.length > 0 ? task.earned : task.proof === 'stale' ? 'unverified' : task.proof;
      const proof: Proof | null = failing.length > 0 ? 'stale' : restored;
      return [task.serial, { was: task, result: { id: task.id, title: task.title, proof, failing } }];
    }),
  );
  const project = store.project();
  const tasks = project.plan.tasks.map((task) => {
    const { was, result } = results.get(task.serial) ?? {};
    // One whose proof was edited or reset while the checks ran keeps the label that this gave it.
    const unchanged =
      was &&
      task.status === 'done' &&
      !changedFields(was, task).some((field) => field === 'checks' || field === 'acceptance');
    return unchanged && result && result.proof !== task.proof ? { ...task, proof: result.proof } : task;
  });
  store.save(withTasks(project, tasks));
  return [...results.values()].map(({ result }) => result);
}

/** The first few, as a model is shown them. */
export function outputsOf(regressions: readonly Regression[]): string[] {
  return regressions
    .slice(0, 5)
    .map(({ verdict }) => (verdict.hidden ? 'A hidden check fails.' : `$ ${verdict.command}\n${verdict.output}`));
}
