/** The two cases in which work lands without the usual gates. Neither earns it a new label. */
import { isEmpty } from '../../state/model/change.ts';
import type { Evidence } from '../../state/model/evidence.ts';
import type { Assignment } from '../task/assignment.ts';
import type { Ruling } from '../task/ruling.ts';
import { secrets } from './secrets.ts';

/** The user has called a failed task done, and wants its work in a commit as it is. */
export async function landAsItIs(job: Assignment, by: string): Promise<Ruling> {
  const { change } = job.progress;
  const files = (await job.ports.repository.changedFiles(change)).map(({ path }) => path);
  const basis = { proven: false, summary: `landed unchecked, by ${by}`, survivors: [] };
  const evidence: Evidence = { change, files, checks: [], basis, judges: [], notes: [] };
  const ruling = await secrets(job, evidence);
  return ruling.kind === 'pass' ? { kind: 'exempt', evidence: ruling.evidence ?? evidence } : ruling;
}

/** A done task was tried again, its checks still pass, and the worker found nothing to do. */
export function stillStands({ task }: Assignment, { change }: Evidence): boolean {
  return task.earlier !== null && isEmpty(change);
}
