import { formatDuration, plural } from '../../../../state/model/common/text.ts';
import { checkName } from '../../../../state/model/plan/check.ts';
import { hasFailed, isSettled, type Task } from '../../../../state/model/plan/task.ts';
import { findTask } from '../../../../state/model/project.ts';
import { dayAndTime } from '../../../words.ts';
import { hanging, paragraphs, prose, type Row, seg, space, spread } from '../../draw/row.ts';
import { STYLE } from '../../draw/style.ts';
import { lanesOfTask, questionOfTask } from '../../selectors.ts';
import type { Model } from '../../state.ts';
import { KINDS, knownCost, taskBadge } from '../badges.ts';
import { section, type TabView, withTask } from './tab.ts';

export const details: TabView = {
  page: (model, { width }) =>
    withTask(model, width, (task) => ({
      body: paragraphs(
        [
          ...hanging([seg(`#${task.id} `, STYLE.muted)], task.title, width, STYLE.strong),
          statusRow(model, task),
          ...noticeRows(model, task, width),
        ],
        task.description ? prose(task.description, width) : [],
        section(
          'Caveats',
          task.caveats.flatMap((text) => hanging([seg('! ', STYLE.warning)], text, width)),
        ),
        section(
          'Criteria',
          task.acceptance.flatMap((text) => hanging([seg('• ', STYLE.muted)], text, width)),
        ),
        task.kind === 'build'
          ? section('Checks', checks(model, task, width))
          : prose(KINDS[task.kind].meaning, width, STYLE.muted),
        section(
          'Depends on',
          task.depends_on.map((id) => dependency(model, id, width)),
        ),
        settings(task, model.now, width),
        section(
          'Annotations',
          task.annotations.flatMap((each) => annotation(each, width)),
        ),
      ),
    })),
};

function statusRow(model: Model, task: Task): Row {
  const { glyph, word, style } = taskBadge(model, task);
  const facts = [
    task.attempts > 0 && plural(task.attempts, 'attempt'),
    task.duration_ms > 0 && formatDuration(task.duration_ms),
    knownCost(task.usage),
    task.commit && `commit ${task.commit.slice(0, 7)}`,
  ];
  return [seg(`${glyph} ${word}`, style), ...facts.flatMap((fact) => (fact ? seg(` · ${fact}`, STYLE.muted) : []))];
}

function noticeRows({ view }: Model, task: Task, width: number): Row[] {
  const lanes = lanesOfTask(view, task.id);
  const items: [text: string | null | undefined, style: string][] = [
    [questionOfTask(view, task.id)?.text, STYLE.attention],
    ...lanes.map(({ activity }): [string, string] => [activity, STYLE.muted]),
    [view.project.waiting?.tasks.includes(task.id) ? view.project.waiting.reason : null, STYLE.attention],
    [task.result, hasFailed(task) ? STYLE.bad : STYLE.plain],
    [task.status === 'pending' ? task.note : null, STYLE.warning],
    [task.guidance && `Your note: ${task.guidance}`, STYLE.plain],
  ];
  return items.flatMap(([text, style]) => (text ? prose(text, width, style) : []));
}

function checks({ keymap }: Model, task: Task, width: number): Row[] {
  if (task.checks.length > 0)
    return task.checks.flatMap((check) => hanging([seg('$ ', STYLE.muted)], checkName(check), width));
  return prose(`None, so it cannot be verified. Press ${keymap.label('plan.edit')} to add one.`, width, STYLE.muted);
}

function dependency(model: Model, id: number, width: number): Row {
  const task = findTask(model.view.project, id);
  if (!task) return [seg(`#${id}`)];
  const { glyph, word, style } = taskBadge(model, task);
  return spread([seg(`${glyph} `, style), seg(`#${id} `, STYLE.muted), seg(task.title)], [seg(word, style)], width);
}

function annotation({ author, time, text }: Task['annotations'][number], width: number): Row[] {
  return [[seg(`${author} · ${dayAndTime(time)}`, STYLE.muted)], ...hanging([space(2)], text, width)];
}

function deadlineOf(task: Task, now: number): string | null {
  if (!task.deadline) return null;
  return `${dayAndTime(task.deadline)}${!isSettled(task) && Date.parse(task.deadline) < now ? ', overdue' : ''}`;
}

function settings(task: Task, now: number, width: number): Row[] {
  const values = {
    Deadline: deadlineOf(task, now),
    Covers: task.covers.join(', '),
    Files: task.files.join(', '),
    'May edit': task.may_edit.join(', '),
    Worker: task.race.join(' against ') || task.worker,
    Role: task.role,
    Tags: task.tags.join(', '),
    Limit: task.max_minutes && plural(task.max_minutes, 'minute'),
  };
  return Object.entries(values).flatMap(([label, value]) =>
    value ? hanging([seg(label.padEnd(10), STYLE.muted)], value, width) : [],
  );
}
