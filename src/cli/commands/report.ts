import { specWarnings } from '../../host/services/spec.ts';
import { warn } from '../../screens/text/output.ts';
import { reportMarkdown } from '../../screens/text/report.ts';
import { reportOf } from '../../state/model/report.ts';
import { deliver } from '../deliver.ts';
import { type JsonFlag, read } from '../project.ts';

export function report({ output, json }: JsonFlag & { output?: string }): void {
  const { layout, project, records } = read();
  warn(...specWarnings(layout, project));
  const data = reportOf(project, records.attempts(project.plan.tasks.flatMap((task) => task.steps)));
  const asJson = json || output?.toLowerCase().endsWith('.json');
  deliver(asJson ? `${JSON.stringify(data, null, 2)}\n` : reportMarkdown(data), output);
}
