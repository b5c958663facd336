import { readInput } from '../../host/services/files.ts';
import { warn } from '../../screens/text/output.ts';
import { parsePlanText, planFileOf, planToYaml } from '../../state/model/plan-file.ts';
import { deliver } from '../deliver.ts';
import { type JsonFlag, read, tell } from '../project.ts';

export async function importPlan(
  file: string,
  { merge, replace }: { merge?: boolean; replace?: boolean },
): Promise<void> {
  const existing = merge ? read().project.plan.tasks.map((task) => task.id) : [];
  const { goal, tasks, warnings } = parsePlanText(await readInput(file), file === '-' ? 'stdin' : file, existing);
  warn(...warnings);
  await tell({ type: 'plan.import', goal, tasks, mode: (merge && 'merge') || (replace && 'replace') || undefined });
}

export function exportPlan(file: string | undefined, { json }: JsonFlag): void {
  const { project } = read();
  const asJson = json || file?.toLowerCase().endsWith('.json');
  const text = asJson ? `${JSON.stringify(planFileOf(project), null, 2)}\n` : planToYaml(project);
  deliver(text, file);
}
