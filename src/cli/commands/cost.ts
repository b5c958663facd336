import { costLines } from '../../screens/text/cost.ts';
import { print, printJson } from '../../screens/text/output.ts';
import { costReport } from '../../state/model/views/cost.ts';
import { type JsonFlag, readCurrent } from '../project.ts';

export function cost({ json, all }: JsonFlag & { all?: boolean }): void {
  const { project, records } = readCurrent();
  const entries = records.journal('"usage"');
  const report = costReport(project, entries, { earlier: records.archived(), all });
  if (json) printJson(report);
  else print(...costLines(report));
}
