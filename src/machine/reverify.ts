import { type Check, checkName, passed, uniqueChecks, type Verdict } from '../state/model/check.ts';
import type { Proof } from '../state/model/evidence.ts';
import { withTasks } from '../state/model/project.ts';
import type { Task } from '../state/model/task.ts';
import type { CheckRunner, CheckSite } from './check-runner.ts';
import type { Ports, Workspace } from './ports.ts';
import type { Reverified } from './protocol.ts';

export const CHECKS_PANE = 'checks';

export interface Reverification {
  workspace: Workspace;
  runner: CheckRunner;
  detects_checks: boolean;
  /** One task alone, without the project's checks. */
  only?: number;
}

export interface Regression {
  check: Check;
  verdict: Verdict;
}

export interface Reverdict {
  report: Reverified;
  regressions: Regression[];
  /** Project checks that fail, as they did before any work. */
  inherited: Regression[];
}

/** Reruns the checks behind every proof on the latest tree. Proofs that fail go stale, and those that pass come back. */
export async function reverify(ports: Ports, request: Reverification, signal: AbortSignal): Promise<Reverdict> {
  const { store, panes } = ports;
  const { workspace, runner, only } = request;
  panes.open(CHECKS_PANE);
  try {
    const tree = await workspace.latest(CHECKS_PANE, signal);
    const site: CheckSite = { workspace, pane: CHECKS_PANE, tree, task_id: null, on: 'final' };
    const tasks = store.project().plan.tasks.filter(({ id, status }) => status === 'done' && (only ?? id) === id);
    const projectChecks = only === undefined ? ports.projectChecks(workspace.dir) : [];
    const taskChecks = uniqueChecks(tasks.flatMap((task) => task.checks));

    const failures = new Map<string, Regression>();
    for (const check of uniqueChecks([...projectChecks, ...taskChecks])) {
      const { verdict } = await runner.runTwice(check, site, signal);
      if (!passed(verdict)) failures.set(checkName(check), { check, verdict });
    }
    const ofTasks = new Set(taskChecks.map(checkName));
    const project: Reverified['project'] = [];
    const inherited: Regression[] = [];
    for (const check of projectChecks) {
      const command = checkName(check);
      const failure = failures.get(command);
      const status = failure?.verdict.status ?? 'passed';
      const already_red =
        status !== 'passed' && !ofTasks.has(command) && (await wasAlwaysRed(ports, request, check, site, signal));
      project.push({ command, status, already_red });
      if (failure && already_red && failures.delete(command)) inherited.push(failure);
    }
    return {
      report: { tasks: relabel(ports, tasks, failures), project, ok: failures.size === 0 },
      regressions: [...failures.values()],
      inherited,
    };
  } finally {
    panes.close(CHECKS_PANE);
  }
}

async function wasAlwaysRed(
  { store }: Ports,
  { workspace, runner, detects_checks }: Reverification,
  check: Check,
  site: CheckSite,
  signal: AbortSignal,
): Promise<boolean> {
  const { start } = store.project();
  if (!start) return true;
  const green = start.green[checkName(check)];
  if (green !== undefined) return !green;
  // Every detected check ran at the start, so this one came with the work, and the work has to make it pass.
  if (detects_checks) return false;
  const onStart = { ...site, tree: start.tree, on: 'base' } as const;
  return !passed(await workspace.withTree(site.tree, start.tree, () => runner.run(check, onStart, signal)));
}

function relabel(
  { store }: Ports,
  checked: readonly Task[],
  failures: ReadonlyMap<string, Regression>,
): Reverified['tasks'] {
  const results = new Map(
    checked.map((task) => {
      const failing = task.checks.map(checkName).filter((name) => failures.has(name));
      const restored: Proof | null = task.checks.length === 0 && task.proof === 'stale' ? 'unverified' : task.earned;
      return [
        task,
        { id: task.id, title: task.title, proof: failing.length > 0 ? ('stale' as const) : restored, failing },
      ];
    }),
  );
  // A task that was edited while the checks ran is another object by now, and keeps the label that the edit gave it.
  const project = store.project();
  const tasks = project.plan.tasks.map((task) => {
    const proof = results.get(task)?.proof ?? task.proof;
    return proof === task.proof ? task : { ...task, proof };
  });
  store.save(withTasks(project, tasks));
  return [...results.values()];
}
