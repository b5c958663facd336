import { oneLine } from '../../state/model/common/text.ts';
import { checkName } from '../../state/model/plan/check.ts';
import type { FieldDiff, PlanDiff } from '../../state/model/plan/diff.ts';
import type { TaskSpec } from '../../state/model/plan/task.ts';
import { paint } from './output.ts';
import { indented } from './table.ts';

export function planDiffLines({ goal, added, removed, changed, reordered }: PlanDiff): string[] {
  const name = ({ id, title }: TaskSpec): string => `#${id} ${oneLine(title)}`;
  return [
    ...(goal ? [paint.warning('~ Goal'), ...indented(valueLines(goal), '    ')] : []),
    ...added.flatMap((task) => [paint.good(`+ ${name(task)}`), ...indented(newTaskLines(task), '    ')]),
    ...removed.map((task) => paint.bad(`- ${name(task)}`)),
    ...changed.flatMap(({ task, fields }) => [
      paint.warning(`~ ${name(task)}`),
      ...indented(fields.flatMap(fieldLines), '    '),
    ]),
    ...(reordered ? [paint.warning('~ The tasks are in a different order')] : []),
  ];
}

function newTaskLines({ description, priority, role, depends_on, acceptance, checks }: TaskSpec): string[] {
  const facts = [`priority ${priority}`, role, depends_on.length > 0 && `after ${depends_on.join(', ')}`];
  const lines = [
    facts.filter(Boolean).join(', '),
    description,
    ...acceptance.map((text) => `- ${text}`),
    ...checks.map((check) => `$ ${checkName(check)}`),
  ];
  return lines.filter(Boolean).map((line) => oneLine(line));
}

function fieldLines({ field, before, after }: FieldDiff): string[] {
  if (field === 'status' || field === 'priority') return [`${field}: ${before} → ${after}`];
  return [`${field}:`, ...indented(valueLines({ before, after }))];
}

/** The old and new value. For a list, only the items that were removed or added. */
function valueLines({ before, after }: Omit<FieldDiff, 'field'>): string[] {
  const texts = (value: unknown): string[] =>
    [value]
      .flat()
      .flatMap((item) =>
        item === null || item === '' ? [] : oneLine(typeof item === 'object' ? JSON.stringify(item) : String(item)),
      );
  const only = (value: unknown, other: unknown): string[] =>
    texts(value).filter((text) => !texts(other).includes(text));
  return [
    ...only(before, after).map((text) => paint.bad(`- ${text}`)),
    ...only(after, before).map((text) => paint.good(`+ ${text}`)),
  ];
}
