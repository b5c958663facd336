/** The files that are there for people to read. They are written from the project and never read back. */

import { formatDuration, oneLine, slug } from '../model/common/text.ts';
import { checkName } from '../model/plan/check.ts';
import type { Task } from '../model/plan/task.ts';
import type { Project } from '../model/project.ts';
import { formatCost } from '../model/run/usage.ts';
import { toJson } from './stored.ts';

const RECORD_FORMAT = 1;

/** A null text removes the file. */
interface Rewrite {
  name: string;
  text: string | null;
}

/** What changed between two states of a project. */
export function changedRecords(before: Project, after: Project): Rewrite[] {
  const records = changedTasks(before.plan.tasks, after.plan.tasks);
  if (before.questions === after.questions) return records;
  const answers = clarification(after);
  return answers === clarification(before) ? records : [...records, { name: 'clarification.json', text: answers }];
}

function changedTasks(before: readonly Task[], after: readonly Task[]): Rewrite[] {
  const changed = after.filter((task, index) => task !== before[index]);
  const serials = new Set(changed.map(({ serial }) => serial));
  const old = new Map(before.filter(({ serial }) => serials.has(serial)).map((task) => [task.serial, task]));
  return changed.flatMap((task) => {
    const was = old.get(task.serial);
    // A task that was imported as done has no work to record, and there may be thousands.
    if (!was && task.steps.length === 0) return [];
    if (was === task || !(hasRecord(task) || (was && hasRecord(was)))) return [];
    const renamed = was && recordName(was) !== recordName(task) ? [{ name: recordName(was), text: null }] : [];
    return [...renamed, { name: recordName(task), text: taskRecord(task) }];
  });
}

function recordName(task: Task): string {
  return `tasks/${task.id}-${slug(task.title)}.md`;
}

function hasRecord(task: Task): boolean {
  return task.status !== 'in_progress' && (task.status !== 'pending' || task.steps.length > 0);
}

function clarification(project: Project): string | null {
  const answers = project.questions
    .filter((question) => question.topic === 'clarify' && question.status !== 'open')
    .map((question) => ({ question: question.text, answer: question.answer }));
  return answers.length > 0 ? toJson({ format: RECORD_FORMAT, answers }) : null;
}

function taskRecord(task: Task): string {
  const { id, title, status, proof, commit, attempts, steps, finished_at } = task;
  const front = Object.entries({
    format: RECORD_FORMAT,
    id,
    title,
    status,
    proof,
    commit,
    attempts,
    steps,
    finished_at,
  })
    .filter(([, value]) => value !== null)
    .map(([key, value]) => `${key}: ${/^(status|proof)$/.test(key) ? value : JSON.stringify(value)}`);
  const section = (heading: string, lines: string[]): string =>
    lines.length > 0 ? `## ${heading}\n\n${lines.join('\n')}` : '';
  const parts = [
    `---\n${front.join('\n')}\n---`,
    `# ${oneLine(title)}`,
    task.description,
    section(
      'Acceptance criteria',
      task.acceptance.map((criterion) => `- ${criterion}`),
    ),
    section(
      'Checks',
      task.checks.map((check) => checkName(check).replace(/^/gm, '    ')),
    ),
    section(
      'Result',
      [task.result, task.note].filter((text) => text !== null),
    ),
    task.steps.length > 0 ? `Worker time ${formatDuration(task.duration_ms)}, ${formatCost(task.usage)}.` : '',
  ];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}
