import * as z from 'zod';
import { invalid } from '../../model/common/errors.ts';
import { listSome, plural } from '../../model/common/text.ts';
import { bare, isRecord, type Located } from '../../model/common/values.ts';
import { markOf } from '../../model/formats/plan-file.ts';
import {
  type Entry,
  field,
  type ImportOptions,
  leftOut,
  listWith,
  paragraphs,
  Records,
  rank,
  type Translation,
  text,
  texts,
} from './format.ts';

const SHAPE = {
  ...{ id: text, title: text, description: text, details: text, testStrategy: text, priority: text, status: text },
  ...{ dependencies: texts, subtasks: z.unknown() },
};
type Item = Entry<typeof SHAPE>;

/** Imports Task Master's `tasks.json`, with or without tags. Subtasks go into their task's description. */
export function taskMaster(document: Located, { tag }: ImportOptions): Translation | null {
  const chosen = chooseTag(document, tag);
  if (!chosen) return null;
  const records = new Records(SHAPE);
  const stepsOf = (item: Item): Item[] => records.read(item.at, ['subtasks'], item.subtasks);
  const tasks = records
    .read(document, [...chosen.path, 'tasks'], field(chosen.list, 'tasks'))
    .map((task) => ({ ...task, steps: stepsOf(task) }));

  const owners = new Map(tasks.map((task) => [task.id, task.id]));
  for (const task of tasks) {
    for (const { id } of task.steps) {
      for (const name of /^\d+$/.test(id) ? [`${task.id}.${id}`] : [`${task.id}.${id}`, id]) {
        if (!owners.has(name)) owners.set(name, task.id);
      }
    }
  }
  const outline = (steps: Item[], indent = ''): string[] =>
    steps.flatMap((step) => {
      const after = step.dependencies.length > 0 ? ` (after ${step.dependencies.join(', ')})` : '';
      const box = { done: 'x', skipped: '-', open: ' ' }[markOf(step.status) ?? 'open'];
      const detail = [step.description, step.details, step.testStrategy && `Test: ${step.testStrategy}`].filter(
        Boolean,
      );
      return [
        `${indent}- [${box}] ${step.id}: ${step.title}${after}`,
        ...detail.map((part) => part.replace(/^(?=.)/gm, `${indent}  `)),
        ...outline(stepsOf(step), `${indent}  `),
      ];
    });

  const places = new Map(tasks.map((task, index) => [task.id, index]));
  const drafts = tasks.map((task, index) => {
    const siblings = new Set(task.steps.map((step) => step.id));
    // A task inherits its subtasks' dependencies, but only on earlier tasks: later ones could form a cycle.
    const lifted = task.steps.flatMap((step) =>
      step.dependencies.filter((id) => !siblings.has(id)).flatMap((id) => owners.get(id) ?? []),
    );
    const own = task.dependencies.map((id) => owners.get(id) ?? id);
    return {
      fields: {
        id: task.id,
        title: task.title,
        description: paragraphs(
          task.description,
          task.details,
          task.steps.length > 0 && `Subtasks:\n${outline(task.steps).join('\n')}`,
        ),
        priority: rank(task.priority || 'medium'),
        depends_on: [...own, ...lifted.filter((id) => (places.get(id) ?? index) < index)],
        acceptance: task.testStrategy,
        status: task.status,
      },
      where: () => task.at.where([]),
    };
  });

  const steps = tasks.reduce((sum, task) => sum + task.steps.length, 0);
  const doubtful = tasks.filter(
    (task) => markOf(task.status) === 'done' && task.steps.some((step) => !markOf(step.status)),
  );
  const notes = [
    ...(steps > 0 ? [`Kept ${plural(steps, 'subtask')} as steps in the descriptions of their tasks.`] : []),
    ...(doubtful.length > 0
      ? [`Done in the file, though with open subtasks: ${listSome(doubtful.map(({ id }) => id))}.`]
      : []),
    ...leftOut('other tag', chosen.others, ' (choose one with --tag)'),
    ...records.notes(),
  ];
  const goal = text.safeParse(field(field(chosen.list, 'metadata'), 'description')).data;
  // Ignore the default descriptions that Task Master generates for a tag.
  const stated = goal && !/^(Tasks (for|live here)|Tag created|Copy of)/.test(goal);
  return { name: "Task Master's tasks.json", goal: stated ? goal : undefined, drafts, notes };
}

function chooseTag(
  { value, where }: Located,
  wanted?: string,
): { path: string[]; list: unknown; others: string[] } | null {
  if (!isRecord(value)) return null;
  const untagged = field(value, 'tasks');
  if (Array.isArray(untagged)) {
    const typical = listWith(untagged, 'testStrategy', 'subtasks', 'details');
    return typical && !listWith(untagged, 'checks', 'acceptance', 'depends_on')
      ? { path: [], list: value, others: [] }
      : null;
  }
  const tags = Object.keys(value).filter((key) => Array.isArray(field(value[key], 'tasks')));
  if (tags.length === 0) return null;
  const filled = tags.filter((key) => listWith(field(value[key], 'tasks'), 'title'));
  const named = (name: string, among: string[]): string | undefined => among.find((key) => bare(key) === bare(name));
  const tag = wanted ? named(wanted, tags) : filled.length > 1 ? named('master', filled) : (filled[0] ?? tags[0]);
  if (tag === undefined) {
    const problem = wanted ? `there is no tag "${wanted}"` : 'there are several lists of tasks';
    throw invalid(`${where([])}: ${problem}. Choose one with --tag: ${listSome(tags, 20)}`);
  }
  return { path: [tag], list: value[tag], others: filled.filter((key) => key !== tag) };
}
