import { reportIn } from '../../host/services/report.ts';
import { specWarnings } from '../../host/services/spec.ts';
import { warn } from '../../screens/text/output.ts';
import { reportMarkdown } from '../../screens/text/report.ts';
import { deliver } from '../deliver.ts';
import { type JsonFlag, readWithGit } from '../project.ts';

export async function report({ output, json }: JsonFlag & { output?: string }): Promise<void> {
  const reading = await readWithGit();
  warn(...specWarnings(reading.layout, reading.project));
  const data = reportIn(reading);
  const asJson = json || output?.toLowerCase().endsWith('.json');
  deliver(asJson ? `${JSON.stringify(data, null, 2)}\n` : reportMarkdown(data), output);
}
