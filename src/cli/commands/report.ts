import { reportIn } from '../../host/services/report.ts';
import { specWarnings } from '../../host/services/spec.ts';
import { warn } from '../../screens/text/output.ts';
import { reportMarkdown } from '../../screens/text/report.ts';
import { writeDocument } from '../io.ts';
import { type JsonFlag, readCurrentWithGit } from '../project.ts';

export async function report({ output, json, all }: JsonFlag & { output?: string; all?: boolean }): Promise<void> {
  const reading = await readCurrentWithGit();
  warn(...specWarnings(reading.layout, reading.project));
  const earlier = all ? reading.records.archived() : [];
  const reports = [...earlier, reading.project].map((project) => reportIn({ ...reading, project }));
  const asJson = json || output?.toLowerCase().endsWith('.json');
  writeDocument(
    asJson ? `${JSON.stringify(all ? reports : reports[0], null, 2)}\n` : reports.map(reportMarkdown).join('\n'),
    output,
  );
}
