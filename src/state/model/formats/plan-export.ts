import { oneLine } from '../common/text.ts';
import { inDependencyOrder } from '../plan/graph.ts';
import { hasFailed, isSettled, setFieldsOf, type Task } from '../plan/task.ts';
import type { Project } from '../project.ts';
import { PLAN_FORMAT, toYaml } from './plan-file.ts';

const WRITERS = {
  yaml: (project: Project): string => toYaml(planFileOf(project)),
  json: (project: Project): string => `${JSON.stringify(planFileOf(project), null, 2)}\n`,
  markdown: checklist,
  mermaid,
};
export type ExportFormat = keyof typeof WRITERS;

const EXTENSIONS = new Map<string, ExportFormat>([
  ['json', 'json'],
  ['md', 'markdown'],
  ['markdown', 'markdown'],
  ['mmd', 'mermaid'],
  ['mermaid', 'mermaid'],
]);

/** The format that a word or a file's name asks for. */
export function formatFor(name = ''): ExportFormat {
  return EXTENSIONS.get(name.toLowerCase().split('.').at(-1) ?? '') ?? 'yaml';
}

export function writePlan(project: Project, format: ExportFormat): string {
  return WRITERS[format](project);
}

function planFileOf({ goal, plan }: Project): object {
  const tasks = plan.tasks.map((task) => ({ ...setFieldsOf(task), ...(isSettled(task) && { status: task.status }) }));
  return { format: PLAN_FORMAT, goal, tasks };
}

/** The label of each field's bullet in a checklist. A list has one bullet for each of its items. */
export const CHECKLIST_LABELS = {
  depends_on: 'Depends on',
  priority: 'Priority',
  role: 'Role',
  acceptance: 'Acceptance',
  checks: 'Check',
  files: 'File',
  may_edit: 'May edit',
  tags: 'Tag',
  max_minutes: 'Max minutes',
  worker: 'Worker',
  deadline: 'Deadline',
  covers: 'Covers',
} as const;

function checklist({ goal, plan }: Project): string {
  const items = plan.tasks.map((task, index) => {
    const fields = setFieldsOf(task);
    if (task.priority === index + 1) delete fields.priority;
    if (fields.depends_on) fields.depends_on = task.depends_on.join(', ');
    const bullets = Object.entries(CHECKLIST_LABELS).flatMap(([field, label]) =>
      [fields[field] ?? []]
        .flat()
        .map((value) => `  - ${label}: ${inline(value, /^(checks|files|may_edit)$/.test(field))}`),
    );
    const quoted = task.description ? task.description.split('\n').map((line) => `  >${line && ` ${line}`}`) : [];
    const box = isSettled(task) ? (task.status === 'done' ? 'x' : '-') : ' ';
    return [`- [${box}] ${task.id}. ${inline(task.title)}`, ...quoted, ...bullets].join('\n');
  });
  return `<!-- cloop plan, format ${PLAN_FORMAT} -->\n# ${inline(goal)}\n\n${items.join('\n')}\n`;
}

/** A value on one line. One that could not be read back from plain text is written as JSON. */
function inline(value: unknown, code = false): string {
  if (typeof value !== 'string' || /^[\s"{`]|\s$|[\n\r\u2028\u2029]/.test(value)) return JSON.stringify(value);
  return code && !value.includes('`') ? `\`${value}\`` : value;
}

/** The reverse of `inline`. */
export function fromInline(text: string): unknown {
  try {
    if (/^["{]/.test(text)) return JSON.parse(text);
  } catch {
    // Not JSON after all, but text that a person put in quotes.
  }
  return text.replace(/^`([^`]+)`$/, '$1');
}

const LOOKS = {
  done: 'stroke:#2da44e,stroke-width:2px',
  skipped: 'stroke-dasharray:4',
  failed: 'stroke:#cf222e,stroke-width:2px',
};

function mermaid({ plan: { tasks } }: Project): string {
  const node = (task: Task): string => {
    const look = hasFailed(task) ? 'failed' : isSettled(task) && task.status;
    // Mermaid reads markup in labels, and its own escapes are the only way to show these as text.
    const title = oneLine(task.title, 80).replace(/["#&<>`%]/g, (character) => `#${character.charCodeAt(0)};`);
    return `t${task.id}["${task.id}: ${title}${look ? ` (${look})` : ''}"]${look ? `:::${look}` : ''}`;
  };
  const lines = [
    ...tasks.map(node),
    ...inDependencyOrder(tasks).flatMap((task) => task.depends_on.map((id) => `t${id} --> t${task.id}`)),
    ...Object.entries(LOOKS).map(([name, style]) => `classDef ${name} ${style}`),
  ];
  return `flowchart TD\n${lines.map((line) => `  ${line}\n`).join('')}`;
}
