/** The document that a run is bound to, and how far the plan covers it. */
import * as z from 'zod';
import type { Task } from './task.ts';
import { oneLine } from './text.ts';

const criterionSchema = z.object({ id: z.string(), text: z.string() });
export type Criterion = z.infer<typeof criterionSchema>;

export const specSchema = z.object({
  /** From the project's root. */
  path: z.string(),
  /** Of the text that the criteria were read from. */
  digest: z.string(),
  criteria: z.array(criterionSchema),
  /** The last `AC-` number given out. None is given twice. */
  counter: z.number(),
});
export type Spec = z.infer<typeof specSchema>;

const CRITERIA_HEADING = /acceptance|criteri|requirements|done when|definition of done|must have/i;
const EXCLUDED_HEADING = /non.?(goals?|requirements)|out.of.scope|open questions|future|not included/i;
const OWN_ID = /^\[?([A-Z]{1,5}-\d+(?:\.\d+)*)\]?\s*[:.)|—–-]?\s+(.+)/;

interface Item {
  id: string | null;
  text: string;
  /** It stands under a heading about criteria, has a checkbox, or has an id of its own. */
  marked: boolean;
}

/** Criteria that are as they were keep their ids. A document that marks none has its list items taken instead. */
export function readCriteria(text: string, earlier: Spec | null): Pick<Spec, 'criteria' | 'counter'> {
  const items = itemsOf(text);
  const chosen = items.some((item) => item.marked) ? items.filter((item) => item.marked) : items;
  const known = new Map(earlier?.criteria.map(({ id, text }) => [text, id]));
  const reserved = new Set(chosen.map((item) => item.id));
  const criteria = new Map<string, Criterion>();
  let counter = earlier?.counter ?? 0;
  for (const { id: own, text } of chosen) {
    const old = known.get(text);
    let id = own ?? (old && !reserved.has(old) ? old : null);
    while (id === null || criteria.has(id) || (id !== own && reserved.has(id))) id = `AC-${++counter}`;
    criteria.set(id, { id, text });
  }
  return { criteria: [...criteria.values()], counter };
}

/** The first heading, or else the first line. */
export function titleOf(text: string): string {
  const body = text.replace(/^\s*---\r?\n[\s\S]*?\n---\r?\n/, '');
  return oneLine(/^ {0,3}#+\s+(.+)/m.exec(body)?.[1] ?? body.trim().split('\n')[0] ?? '', 200);
}

function itemsOf(text: string): Item[] {
  const items: Item[] = [];
  let headings: { level: number; title: string }[] = [];
  let open: Item | null = null;
  let fenced = false;
  const lines = text
    .replace(/\r\n?/g, '\n')
    .replace(/^(\S.*)\n(=+|-{3,}) *$/gm, '## $1')
    .split('\n');
  for (const line of lines) {
    if (/^\s*(```|~~~)/.test(line)) fenced = !fenced;
    const heading = fenced ? null : headingOf(line);
    if (heading) headings = [...headings.filter(({ level }) => level < heading.level), heading];
    // A document's own title, such as "Product requirements", says nothing about what each of its lists is.
    const titles = headings
      .filter(({ level }, at) => level > 1 || at > 0 || items.length > 0)
      .map(({ title }) => title);
    if (fenced || heading || titles.some((title) => EXCLUDED_HEADING.test(title))) {
      open = null;
      continue;
    }
    const [, bullet, box, rest = ''] = /^\s*([-*+•]\s+|\d+[.)]\s+|\|\s*)?(\[[ xX]\]\s+)?(.*)/.exec(line) ?? [];
    const words = rest
      .replace(/\*\*|__/g, '')
      .replace(/\|\s*$/, '')
      .trim();
    const [, id = null, own] = OWN_ID.exec(words) ?? [];
    if (id || (bullet && !bullet.startsWith('|') && words)) {
      const marked = Boolean(id || box) || titles.some((title) => CRITERIA_HEADING.test(title));
      open = { id, text: own ?? words, marked };
      items.push(open);
    } else if (open && /^\s+\S/.test(line)) {
      open.text += ` ${words}`;
    } else {
      open = null;
    }
  }
  return items;
}

/** A `#` heading, or a line such as `**Acceptance criteria:**` that stands for the deepest one. */
function headingOf(line: string): { level: number; title: string } | null {
  const [, hashes, title] = /^ {0,3}(#{1,6})\s+(.*)/.exec(line) ?? [];
  if (hashes) return { level: hashes.length, title: title ?? '' };
  return /^(\*\*[^*]+\*\*:?|[A-Za-z][\w -]{0,40}:)\s*$/.test(line) ? { level: 7, title: line } : null;
}

export interface Coverage extends Criterion {
  tasks: number[];
  /** `backed`: a task that covers it has a proof, and none is still to do. */
  state: 'uncovered' | 'unproven' | 'backed';
}

export function coverageOf(spec: Spec | null, tasks: readonly Task[]): Coverage[] {
  const covering = new Map<string, Task[]>(spec?.criteria.map(({ id }) => [id.toUpperCase(), []]));
  for (const task of tasks.filter(({ status }) => status !== 'skipped'))
    for (const id of task.covers) covering.get(id.toUpperCase())?.push(task);
  return (spec?.criteria ?? []).map((criterion) => {
    const own = covering.get(criterion.id.toUpperCase()) ?? [];
    const backed =
      own.every(({ status }) => status === 'done') &&
      own.some(({ proof }) => proof === 'verified' || proof === 'reviewed');
    const state = own.length === 0 ? 'uncovered' : backed ? 'backed' : 'unproven';
    return { ...criterion, tasks: own.map((task) => task.id), state };
  });
}

export function criteriaOf(spec: Spec | null, { covers }: Task): Criterion[] {
  return spec?.criteria.filter(({ id }) => covers.some((each) => each.toUpperCase() === id.toUpperCase())) ?? [];
}
