import type { Task } from '../../../state/model/plan/task.ts';
import { elapsed } from '../../words.ts';
import { type Rect, reveal } from '../draw/geometry.ts';
import { clickable, prose, type Row, restyle, seg, space, spread } from '../draw/row.ts';
import type { Panel } from '../draw/scene.ts';
import { STYLE } from '../draw/style.ts';
import { lanesOfTask, listedTasks, selectedIndex } from '../selectors.ts';
import type { Model } from '../state.ts';
import { taskBadge } from './badges.ts';

const TIMES_FROM_WIDTH = 48;

export function listTopOf(model: Model, rect: Rect): number {
  return reveal(selectedIndex(model), model.ui.listTop, rect.height - 2, listedTasks(model).length);
}

export function tasksPanel(model: Model, rect: Rect, focused: boolean): Panel {
  const { filter } = model.ui;
  const tasks = listedTasks(model);
  const selected = selectedIndex(model);
  const top = listTopOf(model, rect);
  const shown = tasks.slice(top, top + rect.height - 2);
  const digits = Math.max(...shown.map(({ id }) => String(id).length));
  const rows = shown.map((task, y) => {
    const row = taskRow(model, task, digits, rect.width - 2, top + y === selected);
    return clickable(focused && top + y === selected ? restyle(row, STYLE.selected) : row, {
      kind: 'task',
      id: task.id,
    });
  });
  return {
    rect,
    frame: {
      tone: focused ? 'focus' : 'idle',
      title: [
        seg('Tasks', focused ? STYLE.heading : STYLE.strong),
        ...(filter ? [seg(` /${filter}`, STYLE.accent)] : []),
      ],
      footAside:
        shown.length < tasks.length || (filter && tasks.length > 0)
          ? [seg(`${selected + 1} of ${tasks.length}`, STYLE.muted)]
          : [],
      scroll: { top, shown: shown.length, total: tasks.length },
    },
    rows:
      rows.length > 0 ? rows : prose(emptyText(model), rect.width - 4, STYLE.muted).map((row) => [space(1), ...row]),
    target: { kind: 'tasks' },
  };
}

function taskRow(model: Model, task: Task, digits: number, width: number, selected: boolean): Row {
  const { glyph, word, style } = taskBadge(model, task);
  const [lane] = lanesOfTask(model.view, task.id);
  const time = lane && width >= TIMES_FROM_WIDTH ? [seg(` ${elapsed(lane.started_at, model.now)}`, STYLE.muted)] : [];
  const left = [
    seg(selected ? '▸' : ' ', STYLE.heading),
    seg(glyph, style),
    seg(` ${String(task.id).padStart(digits)} `, STYLE.muted),
    seg(task.title, selected ? STYLE.strong : task.status === 'skipped' ? STYLE.muted : STYLE.plain),
  ];
  return spread(left, [seg(word, style), ...time, space(1)], width);
}

function emptyText({ ui, keymap, supervised }: Model): string {
  if (ui.filter) return `No task matches. Press ${keymap.label('focus.back')} to see them all.`;
  if (supervised) return 'The supervisor has handed out no task yet.';
  return `No tasks yet. Press ${keymap.label('plan.add')} to add one.`;
}
