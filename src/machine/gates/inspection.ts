import { type Check, uniqueChecks } from '../../state/model/plan/check.ts';
import type { Task } from '../../state/model/plan/task.ts';
import type { Change } from '../../state/model/proof/change.ts';
import type { Evidence } from '../../state/model/proof/evidence.ts';
import type { Runtime } from '../run/policy.ts';
import type { TaskRun } from '../task/task-run.ts';
import { inspectChange } from './tamper/index.ts';

type Inspection = ReturnType<typeof inspectChange>;

const inspections = new WeakMap<Evidence['change'], Inspection>();

/** What the change does to tests. It is cached, since two gates need it. */
export function inspect(taskRun: TaskRun, { change }: Evidence): Inspection {
  const inspection = inspections.get(change) ?? inspectTask(taskRun.run, taskRun.task, change, taskRun.projectChecks());
  inspections.set(change, inspection);
  return inspection;
}

export async function inspectTask(
  { ports: { repository, parse }, policy }: Runtime,
  task: Task,
  change: Change,
  projectChecks: readonly Check[],
): Inspection {
  return inspectChange({
    change,
    files: await repository.changedFiles(change),
    checks: uniqueChecks([...task.checks, ...projectChecks]),
    protect: policy.protect,
    may_edit: task.may_edit,
    parse,
    baseFiles: () => repository.listTree(change.base),
    filesMentioning: (text) => repository.filesMentioning(text),
    read: (tree, path) => repository.readFile(tree, path),
  });
}
