import { findTemplate, listTemplates } from '../../host/services/templates.ts';
import { note, paint, print, printJson, printRaw, warn } from '../../screens/text/output.ts';
import { table } from '../../screens/text/table.ts';
import { oneLine, plural } from '../../state/model/common/text.ts';
import { toYaml } from '../../state/model/formats/plan-file.ts';
import { setFieldsOf } from '../../state/model/plan/task.ts';
import type { JsonFlag } from '../project.ts';
import { currentLayout } from '../project.ts';

export function templates(name: string | undefined, { json }: JsonFlag): void {
  const layout = currentLayout();
  if (name !== undefined) {
    const { goal, tasks } = findTemplate(layout, name);
    const file = { goal, tasks: tasks.map(setFieldsOf) };
    if (json) printJson(file);
    else printRaw(toYaml(file));
    return;
  }
  const { templates: all, warnings } = listTemplates(layout);
  warn(...warnings);
  if (json) {
    printJson(all);
    return;
  }
  const rows = all.map((each) => [
    paint.strong(oneLine(each.name)),
    plural(each.tasks.length, 'task'),
    paint.quiet(each.origin),
    oneLine(each.goal, 80),
  ]);
  print(...table(rows));
  note('Start from one with: cloop init --template NAME');
}
