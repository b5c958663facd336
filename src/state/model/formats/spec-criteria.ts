/** Reads a spec's markdown. It is separate from `spec.ts`, so that showing coverage does not load the parser. */

import { oneLine } from '../common/text.ts';
import type { Criterion, Spec } from '../plan/spec.ts';
import { type Line, readLines } from './markdown.ts';

const CRITERIA_HEADING = /acceptance|criteri|requirements|done when|definition of done|must have/i;
const EXCLUDED_HEADING = /non.?(goals?|requirements)|out.of.scope|open questions|future|not included/i;
const OWN_ID = /^\[?([A-Z]{1,5}-\d+(?:\.\d+)*)\]?\s*[:.)|—–-]?\s+(.+)/;

interface Item {
  id: string | null;
  text: string;
  /** It stands under a heading about criteria, has a checkbox, or has an id of its own. */
  marked: boolean;
}

/** Unchanged criteria keep their ids. If a document marks no criteria, its list items are used instead. */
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
  const lines = readLines(text);
  const title = lines.find(({ kind }) => kind === 'heading') ?? lines.find((line) => line.text);
  return oneLine(title?.text ?? '', 200);
}

function itemsOf(text: string): Item[] {
  const items: Item[] = [];
  let headings: { level: number; title: string }[] = [];
  let open: Item | null = null;
  for (const line of readLines(text)) {
    const heading = headingOf(line);
    if (heading) headings = [...headings.filter(({ level }) => level < heading.level), heading];
    // A document's own title, such as "Product requirements", says nothing about what each of its lists is.
    const titles = headings
      .filter(({ level }, at) => level > 1 || at > 0 || items.length > 0)
      .map(({ title }) => title);
    if (line.kind === 'code' || heading || titles.some((title) => EXCLUDED_HEADING.test(title))) {
      open = null;
      continue;
    }
    const words = line.text.replace(/\*\*|__|^\||\|$/g, '').trim();
    const [, id = null, own] = OWN_ID.exec(words) ?? [];
    if (id || (line.kind === 'item' && words)) {
      const marked = id !== null || line.box !== undefined || titles.some((title) => CRITERIA_HEADING.test(title));
      open = { id, text: own ?? words, marked };
      items.push(open);
    } else if (open && line.kind === 'text' && line.depth > 0) {
      open.text += ` ${words}`;
    } else {
      open = null;
    }
  }
  return items;
}

/** A heading, or a line such as `**Acceptance criteria:**` that stands for the deepest one. */
function headingOf({ kind, depth, text, raw }: Line): { level: number; title: string } | null {
  // An underlined heading counts as a section, since a short spec may have no other.
  if (kind === 'heading') return { level: raw.trimStart().startsWith('#') ? depth : 2, title: text };
  const isCaption = kind === 'text' && /^(\*\*[^*]+\*\*:?|[A-Za-z][\w -]{0,40}:)\s*$/.test(raw);
  return isCaption ? { level: 7, title: text } : null;
}
