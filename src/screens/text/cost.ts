import { formatCount, oneLine, plural } from '../../state/model/common/text.ts';
import { describeCost, formatCost, type Usage } from '../../state/model/run/usage.ts';
import type { CostReport } from '../../state/model/views/cost.ts';
import { table } from './table.ts';
import { section } from './tasks.ts';

export function costLines({ total, by_goal, by_task, by_model, by_day }: CostReport): string[] {
  const tokens = ({ input_tokens, output_tokens }: Usage): string[] => [
    `${formatCount(input_tokens)} in`,
    `${formatCount(output_tokens)} out`,
  ];
  const rows = <T extends Usage>(items: readonly T[], name: (item: T) => string): string[] =>
    table(items.map((item) => [formatCost(item), ...tokens(item), oneLine(name(item))]));
  return [
    `Total: ${describeCost(total)}, tokens ${tokens(total).join(' and ')}`,
    ...section('By goal', by_goal.length > 1 ? rows(by_goal, ({ goal }) => oneLine(goal, 70)) : []),
    ...section(
      'By task (planning counts only in the total)',
      rows(by_task, ({ task_id, title, goal }) => `${goal ? `${oneLine(goal, 30)} ` : ''}#${task_id} ${title}`),
    ),
    ...section(
      'By model',
      rows(by_model, ({ model }) => model),
    ),
    ...section(
      'By day',
      rows(by_day, ({ day }) => day),
    ),
    ...(total.subscription
      ? ['', '~ marks what the API would have charged for calls that a subscription covered.']
      : []),
    ...(total.unpriced > 0
      ? [
          '',
          `The price of ${plural(total.unpriced, 'call')} is unknown. Prices in the config cover later calls that report their tokens.`,
        ]
      : []),
  ];
}
