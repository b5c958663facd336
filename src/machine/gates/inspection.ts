import { uniqueChecks } from '../../state/model/check.ts';
import type { Evidence } from '../../state/model/evidence.ts';
import { inspectChange } from '../tamper/index.ts';
import type { Assignment } from '../task/assignment.ts';

type Inspection = ReturnType<typeof inspectChange>;

const inspections = new WeakMap<Evidence['change'], Inspection>();

/** What the change does to tests. Two gates ask, so the answer is kept. */
export function inspect(job: Assignment, { change }: Evidence): Inspection {
  const { repository } = job.ports;
  const inspection =
    inspections.get(change) ??
    repository.changedFiles(change).then((files) =>
      inspectChange({
        change,
        files,
        checks: uniqueChecks([...job.task.checks, ...job.projectChecks()]),
        protect: job.run.policy.protect,
        may_edit: job.task.may_edit,
        baseFiles: () => repository.listTree(change.base),
        read: (tree, path) => repository.readFile(tree, path),
      }),
    );
  inspections.set(change, inspection);
  return inspection;
}
