/** Markdown as far as plans need it: headings, list items and boxes, each with its line. */
import { plainLines } from '../../model/document.ts';

export interface Line {
  number: number;
  /** `code` is fenced, and so never a heading or an item. */
  kind: 'heading' | 'item' | 'text' | 'code' | 'blank';
  /** A heading's level, or else the columns of indentation. */
  depth: number;
  /** Without its indentation, marker and box. */
  text: string;
  raw: string;
  /** What stands between an item's brackets, if it has them. */
  box?: string;
  /** The number of an item in a numbered list. */
  ordinal?: string;
}

const ITEM = /^(?:[-*+•–]|(\d{1,9})[.)])(?:\s+|(?=\[[ xX]?\]))/;
// Not a link, and not a legend such as `[P]`.
const BOX = /^\[\s*(?:([xX✓✔~/>!-])\s*)?\](?![([])\s*/;

export function readLines(markdown: string): Line[] {
  const rows = plainLines(markdown)
    .replace(/^\s*---\n(?=\s*[\w-]+:)[\s\S]*?\n---(?=\n)/, (matter) => matter.replace(/.+/g, ''))
    .split('\n');
  let fence: string | undefined;
  let inComment = false;
  const lines = rows.map((raw, index): Line => {
    const text = raw.trim();
    const indent = raw.slice(0, raw.length - raw.trimStart().length);
    const [number, depth] = [index + 1, indent.replaceAll('\t', '    ').length];
    const line = (kind: Line['kind'], more?: Partial<Line>): Line => ({ number, kind, depth, text, raw, ...more });
    if (fence) {
      if (text.startsWith(fence) && /^[`~]+$/.test(text)) fence = undefined;
      return line('code');
    }
    if (inComment || text.startsWith('<!--')) {
      inComment = !text.includes('-->');
      return line('blank', { raw: '' });
    }
    fence = /^(`{3,}(?!.*`)|~{3,})/.exec(text)?.[1];
    if (fence) return line('code');
    if (text === '') return line('blank');
    const heading = /^(#{1,6})\s+(.*)/.exec(text);
    if (heading) return line('heading', { depth: heading[1]?.length ?? 1, text: heading[2] ?? '' });
    const item = ITEM.exec(text);
    const rest = text.slice(item?.[0].length);
    const box = BOX.exec(rest);
    if (!item && !box) return line('text');
    return line('item', {
      text: rest.slice(box?.[0].length),
      box: box ? (box[1] ?? '').toLowerCase() : undefined,
      ordinal: item?.[1],
    });
  });
  for (const [index, line] of lines.entries()) {
    const above = lines[index - 1];
    if (line.kind === 'code' || !/^(={3,}|-{3,}|\* ?\* ?\*|_{3,})$/.test(line.raw.trim())) continue;
    const alone = above?.kind === 'text' && above.depth === 0 && (lines[index - 2]?.kind ?? 'blank') === 'blank';
    if (alone && /^[=-]/.test(line.text))
      Object.assign(above, { kind: 'heading', depth: line.text.startsWith('=') ? 1 : 2 });
    Object.assign(line, { kind: 'blank', raw: '' });
  }
  return lines;
}

export function statusOfBox(box: string | undefined): 'done' | 'skipped' | 'pending' {
  if (box === '-') return 'skipped';
  return box && 'x✓✔'.includes(box) ? 'done' : 'pending';
}

/** Each line of a text that is a list, or may be one, without its bullet. */
export function listItems(markdown: string): string[] {
  return readLines(markdown).flatMap((line) =>
    line.kind === 'blank' || line.kind === 'heading' || !line.text ? [] : line.text,
  );
}

/** `Label: value`, with or without bold. */
export function labelled(text: string): { label: string; value: string } | null {
  const [, label, value = ''] =
    /^[*_]{0,2}([A-Za-z][A-Za-z _-]{1,24}?)[*_]{0,2}:(?:\*\*|__)?(?:\s+(.*))?$/.exec(text) ?? [];
  return label ? { label, value } : null;
}

/** The goal in a document's title. One that only says what kind of document it is gives none. */
export function goalInHeading(heading = ''): string | undefined {
  const kind =
    /^(prd|tasks?|to-?dos?|task list|checklist|(implementation )?(plan|tasks)|roadmap|backlog)\s*($|[:–—]\s*|-\s+)/i;
  return heading.replace(kind, '').trim() || undefined;
}
