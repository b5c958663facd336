/** Imports a Backlog.md task: one markdown file per task, with its fields in front matter. */
import { readDocument, splitFrontMatter } from '../../model/formats/document.ts';
import type { Line } from '../../model/formats/markdown.ts';
import { markOf } from '../../model/formats/plan-file.ts';
import { leftOut, paragraphs, Records, rank, type Translation, text, texts } from './format.ts';
import { headingBlocks, tickedAlready } from './markdown-tasks.ts';

const CRITERIA = /^\W*(acceptance criteria|definition of done)\b/i;

export function backlogTask(markdown: string, lines: Line[], source: string): Translation | null {
  const { front } = splitFrontMatter(markdown);
  const sections = headingBlocks(lines, (heading) => CRITERIA.test(heading.text));
  const listed = new Set(sections.flatMap(({ head, body }) => [head, ...body]));
  const hasTaskId = /^id: *["']?[a-z]+-\d/im.test(front) && /^status:/im.test(front);
  // A whole plan may have front matter too. Tell it apart by its other checkboxes or per-story criteria.
  const onlyCriteria =
    sections.length > 0 &&
    sections.every(({ head }) => head.depth <= 2) &&
    lines.every((line) => listed.has(line) || (line.box === undefined && !isSubheading(line)));
  if (!/^title:/im.test(front) || !(hasTaskId || onlyCriteria)) return null;

  // Backlog.md accepts `assignee: @name`, which YAML does not.
  const document = readDocument(front.replace(/^(assignee|reporter):.*@.*/gim, '$1:'), source);
  const records = new Records({
    ...{ id: text, title: text, description: text, status: text, priority: text },
    ...{ labels: texts, dependencies: texts, references: texts, documentation: texts },
  });
  const [task] = records.read({ ...document, where: (path) => document.where(path.slice(1)) }, [], [document.value]);
  if (!task) return null;

  const criteria = criteriaIn([...listed]);
  const isRead = (line: Line): boolean =>
    criteria.lines.has(line) || (line.kind === 'heading' && (listed.has(line) || /^description$/i.test(line.text)));
  const prose = lines
    .filter((line) => !isRead(line))
    .filter((line, index, kept) => line.kind !== 'blank' || kept[index - 1]?.kind !== 'blank');
  const references = [...task.references, ...task.documentation];
  const fields = {
    id: task.id,
    title: task.title,
    description: paragraphs(
      task.description,
      prose
        .map((line) => line.raw)
        .join('\n')
        .trim(),
      !markOf(task.status) && tickedAlready(criteria.items),
      references.length > 0 && `References: ${references.join(', ')}`,
      task.dependencies.length > 0 && `Depends on: ${task.dependencies.join(', ')}`,
    ),
    priority: rank(task.priority),
    acceptance: criteria.items.map((item) => item.text),
    tags: task.labels,
    status: task.status,
  };
  return {
    name: 'a Backlog.md task',
    goal: task.title,
    drafts: [{ fields, where: () => `${source}:1` }],
    notes: [...leftOut('blocker', task.dependencies, ' in other files'), ...records.notes()],
  };
}

function isSubheading({ kind, depth }: Line): boolean {
  return kind === 'heading' && depth > 2;
}

/** The criteria, without `#1` numbers and with wrapped lines joined, and the source lines that they came from. */
function criteriaIn(section: Line[]): { items: Line[]; lines: Set<Line> } {
  const items: Line[] = [];
  const lines = new Set<Line>();
  for (const [index, line] of section.entries()) {
    const [last, above] = [items.at(-1), section[index - 1]];
    if (line.kind === 'item' && line.text) items.push({ ...line, text: line.text.replace(/^#\d+\s+/, '') });
    else if (line.kind === 'text' && last && above && lines.has(above)) last.text += ` ${line.text}`;
    else continue;
    lines.add(line);
  }
  return { items, lines };
}
