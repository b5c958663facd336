import { openQuestions, type Project } from '../../../../state/model/project.ts';
import { hasWorkToLand } from '../../../../state/model/status.ts';
import { summarize } from '../../../../state/model/summary.ts';
import { groundsFor, hasFailed, isOpen, type Task } from '../../../../state/model/task.ts';
import { withoutCommand } from '../../../words.ts';
import { memo } from '../../draw/memo.ts';
import { clickable, hanging, paragraphs, prose, type Row, seg, space, spread } from '../../draw/row.ts';
import { STYLE } from '../../draw/style.ts';
import type { MainAction } from '../../keys/table.ts';
import { billingOf } from '../../selectors.ts';
import type { Model } from '../../state.ts';
import { coverageRows } from '../review.ts';
import { lookOfTask } from '../words.ts';
import { section, type TabView } from './tab.ts';

/** The rest are in the task list. */
const MOST_LISTED = 200;
const ENDS = {
  complete: STYLE.good,
  planned: STYLE.plain,
  paused: STYLE.warning,
  needs_user: STYLE.attention,
  failed: STYLE.bad,
};

const summaryOf = memo(summarize);

export const summary: TabView = {
  page(model, { width }) {
    const { project, run } = model.view;
    const { proven, unproven, cost } = summaryOf(project);
    const end =
      run || !project.last_end
        ? []
        : prose(withoutCommand(project.last_end.message), width, ENDS[project.last_end.kind]);
    const provenRows = proven.slice(0, MOST_LISTED).flatMap((task) => {
      const grounds = groundsFor(task);
      return [taskRow(model, task, width), ...(grounds ? hanging([space(2)], grounds, width, STYLE.muted) : [])];
    });
    const unprovenRows = unproven.slice(0, MOST_LISTED).flatMap(({ task, why }) => {
      const detail = /: (.*)/.exec(why)?.[1];
      return [taskRow(model, task, width), ...(detail ? hanging([space(2)], detail, width, STYLE.muted) : [])];
    });
    return {
      body: paragraphs(
        [...end, ...prose(`${cost}\n${billingOf(model)}`, width, STYLE.muted)],
        coverageRows(project, width),
        section(`Not proven (${unproven.length})`, unprovenRows),
        section(`Proven (${proven.length})`, provenRows),
        section(
          'Next',
          (run ? [] : nextSteps(project)).map(([id, what]) => stepRow(model, id, what)),
        ),
      ),
    };
  },
};

function taskRow(model: Model, task: Task, width: number): Row {
  const { glyph, word, style } = lookOfTask(model, task);
  const right = [seg(word, style), ...(task.commit ? [seg(`  ${task.commit.slice(0, 7)}`, STYLE.muted)] : [])];
  const left = [seg(`${glyph} `, style), seg(`#${task.id} `, STYLE.muted), seg(task.title)];
  return clickable(spread(left, right, width), { kind: 'task', id: task.id });
}

function stepRow({ keymap }: Model, id: MainAction, what: string): Row {
  return clickable([seg(keymap.label(id), STYLE.heading), seg(`  ${what}`)], { kind: 'action', id });
}

function nextSteps(project: Project): [MainAction, string][] {
  const { tasks } = project.plan;
  const steps: [applies: boolean, MainAction, string][] = [
    [openQuestions(project).length > 0, 'run.inbox', 'Answer what waits in the inbox'],
    [hasWorkToLand(project), 'run.land', "Land the work on the run's branch"],
    [!project.loop && tasks.some(hasFailed), 'task.retry', 'Retry a failed task, once it is selected'],
    [!project.loop && (tasks.length === 0 || tasks.some(isOpen)), 'run.toggle', 'Run the plan'],
    [project.loop !== null && project.status !== 'complete', 'run.toggle', 'Let the supervisor go on'],
    [project.status === 'complete', 'run.goal', 'Set the next goal'],
  ];
  return steps.flatMap(([applies, id, what]) => (applies ? [[id, what]] : []));
}
