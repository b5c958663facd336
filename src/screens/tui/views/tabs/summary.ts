import type { View } from '../../../../machine/protocol.ts';
import { oneLine, plural } from '../../../../state/model/common/text.ts';
import { groundsFor, hasFailed, isOpen, type Task } from '../../../../state/model/plan/task.ts';
import { openQuestions } from '../../../../state/model/project.ts';
import { currentEnd, hasWorkToLand, tally } from '../../../../state/model/views/status.ts';
import { type Summary, summarize } from '../../../../state/model/views/summary.ts';
import { withoutCommand } from '../../../words.ts';
import { memo } from '../../draw/memo.ts';
import { clickable, hanging, join, paragraphs, prose, type Row, seg, space, spread } from '../../draw/row.ts';
import { STYLE } from '../../draw/style.ts';
import type { MainAction } from '../../keys/table.ts';
import { billingOf, isRefusedByJudge } from '../../selectors.ts';
import type { Model } from '../../state.ts';
import { taskBadge } from '../badges.ts';
import { alertsOf } from '../inbox.ts';
import { coverageRows } from '../plan-review.ts';
import { quoted } from './proof.ts';
import { section, type TabView } from './tab.ts';

/** The limit for each section. The task list has the rest. */
const MAX_LISTED = 200;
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
    const { proven, unproven, failures, caveats, never_green, goals_before, queue, cost } = summaryOf(project);
    const rest = unproven.filter(({ task }) => !hasFailed(task));
    const detailed = (task: Task, detail: string | null | undefined): Row[] => [
      taskRow(model, task, width),
      ...(detail ? hanging([space(2)], detail, width, STYLE.muted) : []),
    ];
    const listed = <T>(title: string, items: T[], rowsOf: (item: T, index: number) => Row[]): Row[] =>
      section(`${title} (${items.length})`, items.slice(0, MAX_LISTED).flatMap(rowsOf));
    const spent = prose(`${cost}\n${billingOf(model)}`, width, STYLE.muted);
    return {
      body: paragraphs(
        project.answer ? answerRows(project.goal, project.answer, width) : [],
        [...endRows(model.view, width), ...countRows(model), ...spent],
        section('Needs you', needRows(model, width)),
        listed('Failed', failures, (failure) => failureRows(model, failure, width)),
        listed('Caveats', caveats, ({ task, text }) =>
          hanging([seg('! ', STYLE.warning), seg(`#${task.id} `, STYLE.muted)], text, width),
        ),
        section(
          'Never passed, and so guarded nothing',
          never_green.flatMap((command) => hanging([seg('$ ', STYLE.muted)], command, width, STYLE.warning)),
        ),
        coverageRows(project, width),
        listed('Not proven', rest, ({ task, why }) => detailed(task, /: (.*)/.exec(why)?.[1])),
        listed('Proven', proven, (task) => detailed(task, groundsFor(task))),
        listed('Earlier goals', goals_before, (before) => [
          ...hanging([seg('✓ ', STYLE.good)], oneLine(before.goal), width),
          ...hanging([space(2)], `${before.outcome}\n${before.cost}`, width, STYLE.muted),
        ]),
        listed('Queued goals', queue, (goal, index) =>
          hanging([seg(`${index + 1}. `, STYLE.muted)], oneLine(goal), width),
        ),
        section(
          'Next',
          (run ? [] : suggestedActions(model.view)).map(([id, what]) => actionRow(model, id, what)),
        ),
      ),
    };
  },
};

function answerRows(goal: string, answer: string, width: number): Row[] {
  return paragraphs(hanging([seg('? ', STYLE.muted)], goal, width, STYLE.strong), prose(answer, width));
}

function endRows({ run, project }: View, width: number): Row[] {
  const last_end = currentEnd(project);
  if (run || !last_end || last_end.message === project.answer) return [];
  return prose(withoutCommand(last_end.message), width, ENDS[last_end.kind]);
}

/** A one-line overview, because a small window shows only the top of the page. */
function countRows(model: Model): Row[] {
  const { project } = model.view;
  const { tasks } = project.plan;
  const { failures, caveats, goals_before } = summaryOf(project);
  const { done, skipped, total } = tally(tasks);
  const left = tasks.filter(isOpen).length;
  const parts: [count: number, text: string, style: string][] = [
    [done, `${done} done`, STYLE.good],
    [failures.length, `${failures.length} failed`, STYLE.bad],
    [left, `${left} left`, STYLE.plain],
    [skipped, `${skipped} skipped`, STYLE.plain],
    [caveats.length, plural(caveats.length, 'caveat'), STYLE.warning],
    [goals_before.length, plural(goals_before.length, 'earlier goal'), STYLE.plain],
  ];
  const shown = parts.map(([count, text, style]) => (count > 0 ? [seg(text, style)] : []));
  const isInformative = done < total || caveats.length + goals_before.length > 0;
  return isInformative ? [join(shown, seg(' · ', STYLE.muted))] : [];
}

function needRows(model: Model, width: number): Row[] {
  const { waiting } = model.view.project;
  const item = (text: string): Row[] => hanging([seg('? ', STYLE.attention)], text, width);
  return [
    ...alertsOf(model).flatMap(({ who, text }) => item(`${who}: ${text}`)),
    ...(waiting ? item(`Finished work waits to land. ${waiting.reason}`) : []),
  ];
}

function failureRows(model: Model, { task, reason, output }: Summary['failures'][number], width: number): Row[] {
  return [
    taskRow(model, task, width),
    ...(reason ? hanging([space(2)], reason, width, STYLE.bad) : []),
    ...(output.trim() ? quoted(output, width - 2).map((row) => [space(2), ...row]) : []),
  ];
}

function taskRow(model: Model, task: Task, width: number): Row {
  const { glyph, word, style } = taskBadge(model, task);
  const right = [seg(word, style), ...(task.commit ? [seg(`  ${task.commit.slice(0, 7)}`, STYLE.muted)] : [])];
  const left = [seg(`${glyph} `, style), seg(`#${task.id} `, STYLE.muted), seg(task.title)];
  return clickable(spread(left, right, width), { kind: 'task', id: task.id });
}

function actionRow({ keymap }: Model, id: MainAction, what: string): Row {
  return clickable([seg(keymap.label(id), STYLE.heading), seg(`  ${what}`)], { kind: 'action', id });
}

function suggestedActions(view: View): [MainAction, string][] {
  const { project } = view;
  const { tasks } = project.plan;
  const steps: [applies: boolean, MainAction, string][] = [
    [openQuestions(project).length > 0, 'run.inbox', 'Answer what waits in the inbox'],
    [hasWorkToLand(project), 'run.land', 'Bring the work that waits to your branch'],
    [!project.loop && tasks.some(hasFailed), 'task.retry', 'Retry a failed task, once it is selected'],
    [
      tasks.some((task) => isRefusedByJudge(view, task)),
      'task.accept',
      'Accept a task over its judge, once it is selected',
    ],
    [!project.loop && ((tasks.length === 0 && !project.answer) || tasks.some(isOpen)), 'run.toggle', 'Run the plan'],
    [project.loop !== null && project.status !== 'complete', 'run.toggle', 'Let the supervisor go on'],
    [tasks.some(({ landed }) => landed !== null), 'tab.goal', 'Read the whole change'],
    [project.status === 'complete' && Boolean(project.queue?.length), 'run.toggle', 'Start the queued goal'],
    [project.status === 'complete', 'run.goal', 'Set the next goal'],
  ];
  return steps.flatMap(([applies, id, what]) => (applies ? [[id, what]] : []));
}
