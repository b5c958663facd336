/** Finds the tasks in a markdown document, and reads what is written under each. */

import { bare } from '../../model/common/values.ts';
import { type Line, readLines, statusOfBox } from '../../model/formats/markdown.ts';
import { CHECKLIST_LABELS, fromInline } from '../../model/formats/plan-export.ts';
import { markOf } from '../../model/formats/plan-file.ts';
import { type Draft, paragraphs } from './format.ts';

/** A task's own line, the lines under it, and the headings above it, outermost first. */
export interface Block {
  head: Line;
  body: Line[];
  headings: Line[];
}

/** One block per heading that `isTask` accepts, up to the next heading of the same or a higher level. */
export function headingBlocks(lines: Line[], isTask: (heading: Line) => boolean): Block[] {
  return blocks(
    lines,
    (line) => line.kind === 'heading' && isTask(line),
    (head, line) => line.kind !== 'heading' || (line.depth > head.depth && !isTask(line)),
  );
}

/** One block per list item that `isTask` accepts, with everything indented under it. */
export function itemBlocks(lines: Line[], isTask: (item: Line, headings: Line[]) => boolean): Block[] {
  return blocks(
    lines,
    (line, headings) => line.kind === 'item' && line.text !== '' && isTask(line, headings),
    // One stray space does not nest a list.
    (head, line) => line.text === '' || (line.kind !== 'heading' && line.depth > head.depth + 1),
  );
}

function blocks(
  lines: Line[],
  starts: (line: Line, headings: Line[]) => boolean,
  holds: (head: Line, line: Line) => boolean,
): Block[] {
  const found: Block[] = [];
  let headings: Line[] = [];
  let open: Block | undefined;
  for (const line of lines) {
    if (open && holds(open.head, line)) {
      open.body.push(line);
      continue;
    }
    if (line.kind === 'heading') headings = headings.filter((heading) => heading.depth < line.depth);
    open = starts(line, headings) ? { head: line, body: [], headings } : undefined;
    if (open) found.push(open);
    else if (line.kind === 'heading') headings = [...headings, line];
  }
  return found;
}

const FIELDS = new Map<string, string>([
  ...Object.entries(CHECKLIST_LABELS).map(([field, label]): [string, string] => [bare(label), field]),
  ['dependencies', 'depends_on'],
  ['blockedby', 'depends_on'],
  ['acceptancecriteria', 'acceptance'],
  ['successcriteria', 'acceptance'],
  ['donewhen', 'acceptance'],
  ['status', 'status'],
]);
/**
 * The only labels read from lists that cloop did not write. There, "Check: the logs" is prose and must never be run.
 */
const IN_ANY_LIST = new Set(['depends_on', 'acceptance', 'status']);
const LISTS = new Set(['depends_on', 'acceptance', 'checks', 'files', 'may_edit', 'tags', 'covers']);

export interface Body {
  fields: Draft['fields'];
  /** The text of each "Depends on" line. */
  needs: string[];
}

/** Reads a task's body. Checkboxes become criteria, labelled lines become fields, and the rest is the description. */
export function readBody({ head, body }: Block, ours: boolean): Body {
  const boxes = body.filter((line) => line.box !== undefined && line.text);
  const open = boxes.filter(({ box }) => statusOfBox(box) === 'pending');
  const boxed = statusOfBoxes(head, boxes);
  // Checkboxes with nested details also stay in the description, so that the details keep their context.
  const isOutline = !ours && head.kind === 'item' && hasDetailedBoxes(body);
  const isLeftToDo = (line: Line): boolean =>
    head.kind === 'heading' || boxed !== 'pending' || open.length === 0 || statusOfBox(line.box) === 'pending';
  const single: Record<string, unknown> = {};
  const lists: Record<string, unknown[]> = {};
  const add = (field: string, value: unknown): void => {
    if (!LISTS.has(field)) single[field] = value;
    else if (!lists[field]?.push(value)) lists[field] = [value];
  };
  const prose: string[] = [];
  const margin = new RegExp(`^\\s{0,${head.kind === 'item' ? (body.find((line) => line.text)?.depth ?? 0) : 0}}`);
  let listed: string | undefined;
  let criterion: Line | undefined;

  for (const line of body) {
    const plain = line.kind !== 'code' && line.box === undefined;
    const { label = '', value = '' } =
      (plain && labelled(line.kind === 'heading' ? `${line.text.replace(/:$/, '')}:` : line.text)) || {};
    const field = FIELDS.get(bare(label));
    const wraps = line.kind === 'text' && criterion?.number === line.number - 1 && line.depth > criterion.depth;
    // The status of a nested step is not that of its task.
    const ofStep = field === 'status' && isOutline && line.depth > (boxes[0]?.depth ?? 0);
    if (field && !ofStep && (ours || IN_ANY_LIST.has(field))) {
      if (value) add(field, ours ? fromInline(value) : value);
      listed = value ? undefined : field;
    } else if (line.kind === 'item' && line.text && (listed || !plain)) {
      const isCriterion = (listed ?? 'acceptance') === 'acceptance' && isLeftToDo(line);
      if (isCriterion || (listed && listed !== 'acceptance')) add(listed ?? 'acceptance', line.text);
      criterion = isCriterion ? line : undefined;
      if (isOutline && !plain) prose.push(line.raw.replace(margin, ''));
    } else if (wraps && criterion) {
      add('acceptance', `${lists.acceptance?.pop()} ${line.text}`);
      criterion = { ...criterion, number: line.number };
      if (isOutline) prose.push(line.raw.replace(margin, ''));
    } else {
      if (line.kind !== 'blank') listed = undefined;
      const text = bare(label) === 'description' ? value : line.raw.replace(margin, '');
      if (!ours || line.kind !== 'blank') prose.push(ours ? text.replace(/^\s*> ?/, '') : text);
    }
  }

  const stated =
    single.status &&
    String(single.status)
      .replace(/[^\w\s-]/g, '')
      .trim();
  const { depends_on = [], ...rest } = lists;
  const status = head.box !== undefined && markOf(boxed) ? boxed : stated || boxed;
  const description = ours ? prose.join('\n') : prose.join('\n').trim();
  return {
    fields: {
      ...single,
      ...rest,
      description: paragraphs(description, !markOf(status) && tickedAlready(boxes)),
      status,
    },
    needs: depends_on.map(String),
  };
}

/** A ticked box with open boxes under it is pending. A heading, or a group of numbered steps, is done when they are. */
function statusOfBoxes(head: Line, boxes: Line[]): ReturnType<typeof statusOfBox> {
  const own = statusOfBox(head.box);
  const inner = boxes.map(({ box }) => statusOfBox(box));
  if (own === 'skipped') return own;
  if (inner.includes('pending')) return 'pending';
  const isGroup = head.box === undefined || boxes.every(({ text }) => /^\d+\.\d/.test(text));
  return isGroup && inner.includes('done') ? 'done' : own;
}

function hasDetailedBoxes(body: Line[]): boolean {
  const filled = body.filter((line) => line.text);
  return filled.some((line, index) => {
    const next = filled[index + 1];
    return line.box !== undefined && next !== undefined && next.kind !== 'text' && next.depth > line.depth + 1;
  });
}

/** Lists the done and skipped checkboxes of an unfinished task, for its worker. */
export function tickedAlready(boxes: Line[]): string {
  const listed = (caption: string, status: string): string | false => {
    const items = boxes.filter(({ box }) => statusOfBox(box) === status).map(({ box, text }) => `- [${box}] ${text}`);
    return items.length > 0 && [caption, ...items].join('\n');
  };
  return paragraphs(listed('Already done, and not to be done again:', 'done'), listed('Skipped:', 'skipped'));
}

/** Parses `Label: value`, with or without bold. */
function labelled(text: string): { label: string; value: string } | null {
  const [, label, value = ''] =
    /^[*_]{0,2}([A-Za-z][A-Za-z _-]{1,24}?)[*_]{0,2}:(?:\*\*|__)?(?:\s+(.*))?$/.exec(text) ?? [];
  return label ? { label, value } : null;
}

/** Splits a text into items: one per non-empty line, without bullets or headings. */
export function listItems(markdown: string): string[] {
  return readLines(markdown).flatMap((line) => (line.kind === 'heading' || !line.text ? [] : line.text));
}

/** The criteria in an issue's description: its boxes, and the list under a caption such as "Acceptance criteria". */
export function criteriaInProse(markdown: string): string[] {
  if (!/\[|criteria|done when/i.test(markdown)) return [];
  let captioned = false;
  return readLines(markdown).flatMap((line) => {
    if (line.kind === 'item') return line.text && (captioned || line.box !== undefined) ? line.text : [];
    if (line.kind === 'heading' || (line.kind === 'text' && line.depth === 0))
      captioned = /^(h\d\. )?\W*((acceptance|success) criteria|done when)\W*$/i.test(line.text);
    return [];
  });
}
