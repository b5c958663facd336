/** Finds the tasks in a markdown document, and reads what is written under each. */

import { CHECKLIST_LABELS, fromInline } from '../../model/plan-export.ts';
import { markOf } from '../../model/plan-file.ts';
import { bare } from '../../model/values.ts';
import type { Draft } from './format.ts';
import { type Line, labelled, statusOfBox } from './markdown-lines.ts';

/** A task's own line, the lines under it, and the headings above it, outermost first. */
export interface Block {
  head: Line;
  body: Line[];
  headings: Line[];
}

/** Each heading that `isTask` picks, down to the next one that is no deeper. */
export function headingBlocks(lines: Line[], isTask: (heading: Line) => boolean): Block[] {
  return blocks(
    lines,
    (line) => line.kind === 'heading' && isTask(line),
    (head, line) => line.kind !== 'heading' || (line.depth > head.depth && !isTask(line)),
  );
}

/** Each list item that `isTask` picks, with all that is indented under it. */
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
/** In a list that cloop did not write, "Check: the logs" is prose, and must never be run as a command. */
const IN_ANY_LIST = new Set(['depends_on', 'acceptance', 'status']);
const LISTS = new Set(['depends_on', 'acceptance', 'checks', 'files', 'may_edit', 'tags', 'covers']);

export interface Body {
  fields: Draft['fields'];
  /** The text of each "Depends on" line. */
  needs: string[];
}

/** Boxes under a task are its criteria, labelled lines are its fields, and the rest is its description. */
export function readBody({ head, body }: Block, ours: boolean): Body {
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
    if (field && (ours || IN_ANY_LIST.has(field))) {
      if (value) add(field, ours ? fromInline(value) : value);
      listed = value ? undefined : field;
    } else if (line.kind === 'item' && line.text && (listed || !plain)) {
      add(listed ?? 'acceptance', line.text);
      criterion = (listed ?? 'acceptance') === 'acceptance' ? line : undefined;
    } else if (wraps && criterion) {
      add('acceptance', `${lists.acceptance?.pop()} ${line.text}`);
      criterion = { ...criterion, number: line.number };
    } else {
      if (line.kind !== 'blank') listed = undefined;
      const text = bare(label) === 'description' ? value : line.raw.replace(margin, '');
      if (!ours || line.kind !== 'blank') prose.push(ours ? text.replace(/^\s*> ?/, '') : text);
    }
  }

  const boxes = body.filter((line) => line.box !== undefined);
  const ticked = head.kind === 'heading' && boxes.length > 0 && boxes.every(({ box }) => statusOfBox(box) === 'done');
  const stated =
    single.status &&
    String(single.status)
      .replace(/[^\w\s-]/g, '')
      .trim();
  const boxed = statusOfBox(head.box);
  const { depends_on = [], ...rest } = lists;
  const description = ours ? prose.join('\n') : prose.join('\n').trim();
  const status = markOf(boxed) ? boxed : stated || (ticked ? 'done' : 'pending');
  return { fields: { ...single, ...rest, description, status }, needs: depends_on.map(String) };
}
