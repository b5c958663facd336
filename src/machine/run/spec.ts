import { digestOf } from '../../state/model/common/digest.ts';
import { listSome } from '../../state/model/common/text.ts';
import { coverageOf, type Spec } from '../../state/model/plan/spec.ts';
import { withTasks } from '../../state/model/project.ts';
import { warn } from '../effects.ts';
import type { Ports } from '../ports.ts';

/** Takes in a changed spec. A criterion that was reworded is a new one: no task covers it until one is said to. */
export async function noticeSpecChange({ store, library, redact }: Ports): Promise<void> {
  if (!store.project().spec) return;
  const { readCriteria } = await import('../../state/model/formats/spec-criteria.ts');
  const project = store.project();
  const { spec } = project;
  if (!spec) return;
  const text = library.spec(project);
  if (text === null) warn(store, `The spec ${spec.path} is gone. Its criteria still hold, as they were last read.`);
  if (text === null || digestOf(text) === spec.digest) return;

  const next = { ...spec, ...readCriteria(redact(text), spec), digest: digestOf(text) };
  const [gone, fresh] = [missingFrom(next, spec), missingFrom(spec, next)];
  const tasks = project.plan.tasks.map((task) => {
    const covers = task.covers.filter((id) => !gone.includes(id.toUpperCase()));
    return covers.length === task.covers.length ? task : { ...task, covers };
  });
  const what = [
    fresh.length > 0 && `new or reworded: ${listSome(fresh)}`,
    gone.length > 0 && `no longer there: ${listSome(gone)}`,
  ];
  const reason = `The spec ${spec.path} has changed (${what.filter(Boolean).join('; ') || 'its criteria are the same'})`;
  store.saveEdit(withTasks({ ...project, spec: next }, tasks), 'cloop', reason);
}

function missingFrom(one: Spec, other: Spec): string[] {
  return other.criteria
    .filter((a) => !one.criteria.some((b) => a.id === b.id && a.text === b.text))
    .map(({ id }) => id);
}

export function warnOfUncovered({ store }: Ports): void {
  const { spec, plan } = store.project();
  const uncovered = coverageOf(spec, plan.tasks).filter(({ state }) => state === 'uncovered');
  if (uncovered.length === 0 || plan.tasks.length === 0) return;
  const ids = listSome(
    uncovered.map(({ id }) => id),
    10,
  );
  warn(store, `No task covers ${ids} of the spec. To mend that: cloop plan amend "Cover the whole spec"`);
}
