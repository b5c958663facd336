import { listSome } from '../../../../state/model/common/text.ts';
import type { Task } from '../../../../state/model/plan/task.ts';
import { memo } from '../../draw/memo.ts';
import { clickable, padTo, paragraphs, prose, type Row, seg, spread } from '../../draw/row.ts';
import { STYLE } from '../../draw/style.ts';
import { selectedTask } from '../../selectors.ts';
import type { Model } from '../../state.ts';
import { taskBadge } from '../badges.ts';
import { type GraphRow, graphOf } from '../graph.ts';
import { coverageRows, hasPlanToReview, reviewQueries, revisionRows } from '../plan-review.ts';
import { answerRows } from '../welcome.ts';
import { loopPage } from './loop.ts';
import { section, type TabView } from './tab.ts';

const graphLayout = memo((tasks: Task[]) => {
  const rows = graphOf(tasks);
  return { rows, rails: rows.reduce((most, { left, right }) => Math.max(most, left.length + right.length + 1), 0) };
});

export const plan: TabView = {
  queries: reviewQueries,
  page(model, { width }) {
    const { project } = model.view;
    if (project.loop) return loopPage(model, project.loop, width);
    const { rows, rails } = graphLayout(project.plan.tasks);
    const selected = selectedTask(model);
    const answers = project.questions
      .filter(({ status }) => status === 'answered')
      .flatMap((each) => answerRows(each, width));
    // The plan review comes first until work begins, and then moves below the graph.
    const review = paragraphs(coverageRows(project, width), revisionRows(model, width));
    const lead = hasPlanToReview(model) ? [...review, []] : [];
    const rest = [
      [],
      ...paragraphs(
        lead.length > 0 ? [] : review,
        section('Goal', prose(project.goal, width)),
        section('Answers', answers),
      ),
    ];
    const at = (index: number): Row | undefined => {
      if (index < lead.length) return lead[index];
      const row = rows[index - lead.length];
      return row ? graphRow(model, row, rails, width, row.task === selected) : rest[index - lead.length - rows.length];
    };
    const place = rows.findIndex(({ task }) => task === selected);
    return {
      body: { length: lead.length + rows.length + rest.length, at },
      anchor: place > 0 ? lead.length + place : 0,
    };
  },
};

function graphRow(
  model: Model,
  { task, left, right }: GraphRow<Task>,
  rails: number,
  width: number,
  selected: boolean,
): Row {
  const { glyph, style } = taskBadge(model, task);
  const node = task.status === 'pending' && glyph === '·' ? '○' : glyph;
  const graph = padTo([seg(left, STYLE.muted), seg(node, style), seg(right, STYLE.muted)], rails);
  const name = [seg(` ${task.id} `, STYLE.muted), seg(task.title, selected ? STYLE.heading : STYLE.plain)];
  const after = task.depends_on.length > 0 ? [seg(`after ${listSome(task.depends_on, 4)}`, STYLE.muted)] : [];
  return clickable(spread([...graph, ...name], after, width), { kind: 'task', id: task.id });
}
