import { listSome } from '../../../state/model/common/text.ts';
import { checkName } from '../../../state/model/plan/check.ts';
import type { FieldDiff, PlanDiff } from '../../../state/model/plan/diff.ts';
import type { EditEffects } from '../../../state/model/plan/edit-effects.ts';
import type { TaskSpec } from '../../../state/model/plan/task.ts';
import { hanging, type Row, seg, space } from '../draw/row.ts';
import { STYLE } from '../draw/style.ts';

/** `inFull` adds each new task's details, for a user who has yet to approve them. */
export function planDiffRows(diff: PlanDiff, width: number, inFull = false): Row[] {
  const { goal, added, removed, changed, reordered } = diff;
  const named = (sign: string, style: string, task: TaskSpec): Row[] =>
    hanging([seg(`${sign} #${task.id} `, style)], task.title, width, style);
  return [
    ...(goal ? [[seg('~ Goal', STYLE.warning)], ...valueRows(goal, width)] : []),
    ...added.flatMap((task) => [...named('+', STYLE.good, task), ...(inFull ? specRows(task, width) : [])]),
    ...removed.flatMap((task) => named('-', STYLE.bad, task)),
    ...changed.flatMap(({ task, fields }) => [
      ...named('~', STYLE.warning, task),
      ...fields.flatMap((field) => fieldRows(field, width)),
    ]),
    ...(reordered ? [[seg('~ The tasks are in a different order', STYLE.warning)]] : []),
  ];
}

/** Describes an edit's side effects on proofs and running tasks. Empty if it has none. */
export function describeEffects({ stale, restarted, stopped }: EditEffects): string {
  const groups = { 'Proof goes stale': stale, 'Running, and restarts': restarted, 'Running, and stops': stopped };
  return Object.entries(groups)
    .filter(([, ids]) => ids.length > 0)
    .map(
      ([lead, ids]) =>
        `${lead}: ${listSome(
          ids.map((id) => `#${id}`),
          12,
        )}`,
    )
    .join('\n');
}

function specRows({ description, acceptance, checks, depends_on }: TaskSpec, width: number): Row[] {
  const item = (mark: string, text: string): Row[] =>
    text ? hanging([seg(`  ${mark}`, STYLE.muted)], text, width) : [];
  return [
    ...item('', description),
    ...acceptance.flatMap((text) => item('• ', text)),
    ...checks.flatMap((check) => item('$ ', checkName(check))),
    ...item('after ', depends_on.join(', ')),
  ];
}

function fieldRows({ field, before, after }: FieldDiff, width: number): Row[] {
  if (field === 'depends_on')
    return [
      [seg('  after  ', STYLE.muted), seg([before, after].map((ids) => itemsOf(ids).join(', ') || 'none').join(' → '))],
    ];
  if (field === 'status' || field === 'priority')
    return [[seg(`  ${field}  `, STYLE.muted), seg(`${before} → ${after}`)]];
  return [[seg(`  ${field}`, STYLE.muted)], ...valueRows({ before, after }, width)];
}

/** The old and new value. For a list, only the items that were removed or added. */
function valueRows({ before, after }: Omit<FieldDiff, 'field'>, width: number): Row[] {
  const only = (value: unknown, other: unknown, sign: string, style: string): Row[] => {
    const shared = new Set(itemsOf(other).map((item) => JSON.stringify(item)));
    const own = itemsOf(value).filter((item) => !shared.has(JSON.stringify(item)));
    return own.flatMap((item) => hanging([space(2), seg(`${sign} `, style)], textOf(item), width, style));
  };
  return [...only(before, after, '-', STYLE.bad), ...only(after, before, '+', STYLE.good)];
}

function itemsOf(value: unknown): unknown[] {
  return [value].flat().filter((item) => item !== null && item !== '');
}

function textOf(item: unknown): string {
  return typeof item === 'object' ? JSON.stringify(item) : String(item);
}
