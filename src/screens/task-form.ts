/** Converts a task's fields to editable text and back. */

import type { View } from '../machine/protocol.ts';
import { invalid, messageOf } from '../state/model/common/errors.ts';
import { oneLine, parseDeadline, plainText } from '../state/model/common/text.ts';
import { BACKENDS } from '../state/model/config/config.ts';
import { type CheckSpec, checkOf, checkSpecSchema } from '../state/model/plan/check.ts';
import type { TaskFields, TaskSpec } from '../state/model/plan/task.ts';
import { dayAndTime } from './words.ts';

interface FormField {
  label: string;
  example: string;
  multiline?: true;
  /** The field's value is picked from `workerChoices`. */
  listsWorkers?: true;
  show(task: TaskSpec): string;
  read(text: string): TaskFields;
}

export const FORM_FIELDS: readonly FormField[] = [
  {
    label: 'Title',
    example: 'What is to be done',
    show: (task) => task.title,
    read: (title) => ({ title }),
  },
  {
    label: 'Description',
    example: 'What the worker should know',
    multiline: true,
    show: (task) => task.description,
    read: (description) => ({ description }),
  },
  {
    label: 'Criteria',
    example: 'What is true once it is done, one a line',
    multiline: true,
    show: (task) => task.acceptance.map((criterion) => oneLine(criterion)).join('\n'),
    read: (text) => ({ acceptance: items(text, /\n/) }),
  },
  {
    label: 'Checks',
    example: 'Commands that fail now and pass then, one a line',
    multiline: true,
    show: (task) => task.checks.map(showCheck).join('\n'),
    read: (text) => ({ checks: items(text, /\n/).map(readCheck) }),
  },
  {
    label: 'Depends on',
    example: 'Task ids: 1, 2',
    show: (task) => task.depends_on.join(', '),
    read: (text) => ({ depends_on: taskIds(text) }),
  },
  {
    label: 'Files',
    example: 'What it will touch, one glob a line',
    multiline: true,
    show: (task) => task.files.join('\n'),
    read: (text) => ({ files: items(text, /\n/) }),
  },
  {
    label: 'May edit',
    example: 'Protected files it may change, one glob a line',
    multiline: true,
    show: (task) => task.may_edit.join('\n'),
    read: (text) => ({ may_edit: items(text, /\n/) }),
  },
  {
    label: 'Worker',
    example: "The project's",
    listsWorkers: true,
    show: (task) => task.worker ?? '',
    read: (text) => ({ worker: text || null }),
  },
  {
    label: 'Priority',
    example: '1 is first',
    show: (task) => String(task.priority),
    read: (text) => (text ? { priority: number(text, /^\d+$/, 'a whole number') } : {}),
  },
  {
    label: 'Minutes',
    example: "The project's time limit",
    show: (task) => String(task.max_minutes ?? ''),
    read: (text) => ({ max_minutes: text ? number(text, /^(?=.*[1-9])\d+(\.\d+)?$/, 'a number above 0') : null }),
  },
  {
    label: 'Deadline',
    example: '2h, 3d, 2027-01-05 or 2027-01-05 16:00',
    show: (task) => (task.deadline ? dayAndTime(task.deadline) : ''),
    read: (text) => ({ deadline: text ? deadline(text) : null }),
  },
  {
    label: 'Covers',
    example: "The spec's criteria: AC-1, AC-2",
    show: (task) => task.covers.join(', '),
    read: (text) => ({ covers: items(text, /[\s,]/) }),
  },
];

export interface WorkerChoice {
  name: string;
  /** `unknown` is a worker that a task names but the config no longer has. */
  kind: 'profile' | 'backend' | 'unknown';
}

/**
 * Lists the user's profiles, then the backends. Always includes `current`, so opening the list never changes a task.
 */
export function workerChoices({ profiles = [] }: Pick<View, 'profiles'>, current = ''): WorkerChoice[] {
  const known = [
    ...profiles.map((name): WorkerChoice => ({ name, kind: 'profile' })),
    ...BACKENDS.map((name): WorkerChoice => ({ name, kind: 'backend' })),
  ];
  return current === '' || known.some(({ name }) => name === current)
    ? known
    : [{ name: current, kind: 'unknown' }, ...known];
}

/** The initial text of each field, cleaned up to what a text input can hold. */
export function textsOf(task: TaskSpec | undefined): string[] {
  return FORM_FIELDS.map(({ show, multiline }) => {
    const text = plainText(task ? show(task) : '').replaceAll('\t', '  ');
    return multiline ? text : text.replace(/\n+/g, ' ');
  });
}

export type FormReading = { changes: TaskFields } | { index: number; problem: string };

/** Returns only the fields that the user edited, so a value that text cannot represent exactly is left untouched. */
export function readForm(texts: string[], task: TaskSpec | undefined): FormReading {
  if (!texts[0]?.trim()) return { index: 0, problem: 'A task needs a title.' };
  const original = textsOf(task);
  const changes: TaskFields = {};
  for (const [index, { label, read }] of FORM_FIELDS.entries()) {
    const text = texts[index] ?? '';
    try {
      if (text !== original[index]) Object.assign(changes, read(text.trim()));
    } catch (error) {
      return { index, problem: `${label}: ${messageOf(error)}` };
    }
  }
  return { changes };
}

function items(text: string, separator: RegExp): string[] {
  return text.split(separator).flatMap((item) => item.trim() || []);
}

export function taskIds(text: string): number[] {
  return items(text, /[\s,#]/).map((id) => number(id, /^[1-9]\d*$/, 'a task id'));
}

function deadline(text: string): string {
  const time = parseDeadline(text, new Date());
  if (!time) throw invalid(`"${text}" is not a time such as 2h, 3d or 2027-01-05 16:00.`);
  return time;
}

function number(text: string, form: RegExp, expected: string): number {
  if (!form.test(text)) throw invalid(`"${text}" is not ${expected}.`);
  return Number(text);
}

/** Shows a check that has options, or spans several lines, as one line of JSON. */
function showCheck(check: CheckSpec): string {
  return typeof check === 'string' && !/[\n\t]/.test(check) ? check : JSON.stringify(checkOf(check));
}

function readCheck(line: string): CheckSpec {
  if (!line.startsWith('{"')) return line;
  try {
    return checkSpecSchema.parse(JSON.parse(line));
  } catch {
    throw invalid('a check with options is JSON, such as {"run": "npm test", "cwd": "api", "timeout": "5m"}.');
  }
}
