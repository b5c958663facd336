import { type Report, reportOf } from '../../state/model/views/report.ts';
import type { Reading } from './project.ts';

export function reportIn({ project, records }: Reading): Report {
  return reportOf(project, records.attempts(project.plan.tasks.flatMap((task) => task.steps)));
}
