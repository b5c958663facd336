import { oneLine } from '../../model/common/text.ts';
import type { Located } from '../../model/common/values.ts';
import {
  field,
  firstSentence,
  goalInHeading,
  leftOut,
  paragraphs,
  Records,
  type Translation,
  text,
  texts,
} from './format.ts';

const LISTS = { completedTasks: 'done', pendingTasks: 'pending', manualTasks: 'skipped' };

/** Imports ClosedLoop's `plan.json`. It has no explicit dependencies, so each phase depends on the previous one. */
export function closedLoop(document: Located): Translation | null {
  if (!Object.keys(LISTS).some((key) => field(document.value, key))) return null;
  const read = <Shape extends Record<string, typeof text | typeof texts>>(key: string, shape: Shape) =>
    new Records(shape).read(document, [key], field(document.value, key));
  const criteria = new Map(
    read('acceptanceCriteria', { id: text, criterion: text }).map((each) => [each.id, each.criterion]),
  );
  const questions = read('openQuestions', { id: text, question: text, recommendedAnswer: text, blockingTask: text });
  const answers = read('answeredQuestions', { question: text, answer: text });
  const gaps = read('gaps', { id: text, addressed: text }).filter((gap) => gap.addressed !== 'true');
  const { compare } = new Intl.Collator('en', { numeric: true });
  const tasks = Object.entries(LISTS)
    .flatMap(([key, status]) =>
      read(key, { id: text, description: text, acceptanceCriteria: texts }).map((task) => ({ ...task, status })),
    )
    .sort((a, b) => compare(a.id, b.id));

  let phase = { name: '', ids: [] as string[], after: [] as string[] };
  const drafts = tasks.map((task) => {
    const name = /(?<!\d)\d+(?=\.)/.exec(task.id)?.[0] ?? '';
    if (name !== phase.name) phase = { name, ids: [], after: phase.ids.length > 0 ? phase.ids : phase.after };
    // Skipped tasks block nothing, so the next phase must depend on the last phase that has tasks to run.
    if (task.status !== 'skipped') phase.ids.push(task.id);
    const title = firstSentence(task.description);
    const open = questions
      .filter((each) => each.blockingTask === task.id)
      .map(
        (each) =>
          `Open question: ${each.question}${each.recommendedAnswer && ` Recommended: ${each.recommendedAnswer}`}`,
      );
    return {
      fields: {
        id: task.id,
        title,
        description: paragraphs(title !== task.description && task.description, ...open),
        depends_on: phase.after,
        acceptance: task.acceptanceCriteria.map((id) => criteria.get(id) || id),
        tags: task.status === 'skipped' ? ['manual'] : [],
        status: task.status,
      },
      where: () => task.at.where([]),
    };
  });

  const ids = new Set(tasks.map(({ id }) => id));
  const manual = tasks.filter((task) => task.status === 'skipped').map(({ id }) => id);
  const notes = [
    ...(manual.length > 0
      ? [`Manual tasks are yours to do, so they are skipped and tagged "manual": ${manual.join(', ')}.`]
      : []),
    ...leftOut(
      'open question',
      questions.filter((each) => !ids.has(each.blockingTask)).map(({ id }) => id),
      ' of no task',
    ),
    ...leftOut(
      'answered question',
      answers.map((each) => `"${oneLine(each.question, 40)}"`),
    ),
    ...leftOut(
      'gap',
      gaps.map(({ id }) => id),
    ),
  ];
  const heading = /^# +(.+)/m.exec(text.safeParse(field(document.value, 'content')).data ?? '')?.[1];
  return { name: "ClosedLoop's plan.json", goal: goalInHeading(heading), drafts, notes };
}
