import { digestOf } from '../../state/model/common/digest.ts';
import { listSome } from '../../state/model/common/text.ts';
import { coverageOf } from '../../state/model/plan/spec.ts';
import { replaceSpec } from '../../state/model/transitions/plan.ts';
import { warn } from '../effects.ts';
import type { Ports } from '../ports.ts';

/** Reads the spec's file again, and updates the project if it has changed. */
export async function noticeSpecChange({ store, library, redact }: Ports): Promise<void> {
  if (!store.project().spec) return;
  const { readCriteria } = await import('../../state/model/formats/spec-criteria.ts');
  const project = store.project();
  const { spec } = project;
  if (!spec) return;
  const text = library.spec(project);
  if (text === null) warn(store, `The spec ${spec.path} is gone. Its criteria still hold, as they were last read.`);
  if (text === null || digestOf(text) === spec.digest) return;

  store.update(replaceSpec, { ...spec, ...readCriteria(redact(text), spec), digest: digestOf(text) });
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
