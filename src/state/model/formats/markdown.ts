/** Markdown line by line, as plans and specs need it. markdown-it decides what is a heading, code, a comment or prose. */
import MarkdownIt, { type Token } from 'markdown-it';
import { invalid } from '../common/errors.ts';
import { plainLines, splitFrontMatter } from './document.ts';

export interface Line {
  number: number;
  /** Comments, rules and front matter are `blank`. */
  kind: 'heading' | 'item' | 'text' | 'code' | 'blank';
  /** A heading's level, or else the columns of indentation. Code has that of its fence. */
  depth: number;
  /** Without its indentation, marker and box. */
  text: string;
  raw: string;
  /** What stands between an item's brackets, if it has them. */
  box?: string;
  /** Kiro puts a star after the box of an optional task. */
  optional?: boolean;
  /** The number of an item in a numbered list. */
  ordinal?: string;
  /** Why what follows this line cannot be read with certainty, and what to do about it. */
  problem?: string;
}

const MAX_NESTING = 100;
// Quotes stay prose, so that a quoted list is never taken for the document's own. Inline markup is kept as written.
const parser = new MarkdownIt('zero', { html: true, maxNesting: MAX_NESTING })
  .enable(['code', 'fence', 'heading', 'lheading', 'hr', 'list', 'html_block'])
  .disable(['inline', 'text_join']);

// Wider than the standard, for `•`, `-[ ]` and `[]`. A box is not a link, and not a legend such as `[P]`.
const BULLET = /^(?:[-*+•–]|(\d{1,9})[.)])(?:\s+|(?=\[[ xX]?\]))/;
const BOX = /^\[\s*(?:([xX✓✔~/>!-])\s*)?\](?![([])(\\?\*(?=\s))?\s*/;
const FENCE = /^\s*(`{3,}(?!`)|~{3,}(?!~))([^`]*)$/;
const TASK_LIKE = /^[ \t]*(?:(?:[-*+]|\d{1,9}[.)]) +\[.?\]|#{2,6}) /m;

export function readLines(markdown: string): Line[] {
  const rows = withoutFrontMatter(plainLines(markdown)).split('\n');
  const tokens = parser.parse(withInnerFencesHidden(rows.map(standardRow)).join('\n'), {});
  const lines = rows.map(proseLine);
  const hasLists = tokens.some(({ type }) => type === 'list_item_open');
  /** After a fence that is not closed as it was opened, code and prose may have changed places. */
  let unclosed: Line | undefined;

  for (const [index, token] of tokens.entries()) {
    if (!token.map) continue;
    const [start, end] = token.map;
    const first = lines[start];
    if (!first) continue;
    const mark = (kind: 'code' | 'blank', from = start): void => {
      for (const { number, raw } of lines.slice(from, end))
        lines[number - 1] = { number, kind, depth: first.depth, text: raw.trim(), raw };
      if (kind === 'blank') for (const line of lines.slice(from, end)) Object.assign(line, { text: '', raw: '' });
    };

    if (token.type === 'fence' || token.type === 'html_block') {
      mark(token.type === 'fence' ? 'code' : 'blank', first.kind === 'item' ? start + 1 : start);
      if (!isClosed(token, rows.slice(start, end))) unclosed ??= lines[start];
      if (unclosed && TASK_LIKE.test(token.content)) {
        unclosed.problem =
          'the code block or comment that starts here is not closed, and hides boxes or headings. Close it, indent all its lines alike, and give a fence that holds other fences more backticks than they have';
      }
    } else if (token.type === 'code_block') {
      // People also indent whole lists, and nest them by more than the standard allows.
      const isExample = token.level === 0 && hasLists && tokens[index - 1]?.type !== 'heading_close';
      if (isExample) mark('code');
    } else if (token.type === 'hr') {
      mark('blank');
    } else if (token.type === 'heading_open') {
      const isUnderlined = !token.markup.startsWith('#');
      // A rule right under a paragraph or a `**Label:**` line ends a section. It does not turn them into a heading.
      const isRule = isUnderlined && (end - start > 2 || token.level > 0 || /^\*\*[^*]+:/.test(first.text));
      if (isUnderlined) mark('blank', end - 1);
      if (!isRule && first.kind === 'text')
        Object.assign(first, { kind: 'heading', depth: Number(token.tag[1]), text: tokens[index + 1]?.content ?? '' });
    } else if (token.type === 'paragraph_open' && first.kind === 'item') {
      // An item's text may wrap without indentation, but a caption on the next line introduces what follows.
      for (const line of lines.slice(start + 1, end)) {
        if (line.kind !== 'text' || /:$|^\*\*.*\*\*$/.test(line.text)) break;
        line.depth = Math.max(line.depth, first.depth + 2);
      }
    } else if (token.level >= MAX_NESTING - 1) {
      first.problem = 'this list is nested too deeply to read. Flatten it';
    }
  }
  return lines;
}

export function refuseUnclear(lines: readonly Line[], source: string): void {
  const unclear = lines.find((line) => line.problem);
  if (unclear) throw invalid(`${source}:${unclear.number}: ${unclear.problem}.`);
}

/** Blanks the front matter, so that every line keeps its number. A leading `---` may also be just a rule. */
function withoutFrontMatter(text: string): string {
  const { front } = splitFrontMatter(text);
  if (!/^(?:#.*\n\s*)?[\w-]+:/.test(front.trim())) return text;
  const rows = text.split('\n');
  return rows.fill('', 0, front.split('\n').length + 1).join('\n');
}

/** The row as the parser is given it: with standard bullets, at most one of them, and no HTML but comments. */
function standardRow(row: string): string {
  const [, indent = '', bullet = '', rest = ''] = /^([ \t]*)((?:[-*+•–]|\d{1,9}[.)])[ \t]+)?(.*)/s.exec(row) ?? [];
  if (bullet && !/[^-*\s]/.test(row) && row.length < 100) return row;
  // A tag such as `<details>` would swallow the list that follows it.
  const isProse = /^<(?!!--)/.test(rest) || (bullet && /^(?:[-*+]|\d{1,9}[.)])(\s|$)/.test(rest));
  return `${indent}${bullet.replace(/[•–]/, '-')}${isProse ? '\\' : ''}${rest}`;
}

/**
 * An example of markdown often holds fences as long as its own. By the standard, the first of them to close would end
 * the example. Where they pair up, they are hidden from the parser.
 */
function withInnerFencesHidden(rows: string[]): string[] {
  let outer: { marker: string; holdsFences: boolean; inner: number[]; depth: number } | undefined;
  for (const [index, row] of rows.entries()) {
    const [, marker, info = ''] = FENCE.exec(row) ?? [];
    if (!marker) continue;
    if (!outer) {
      outer = { marker, holdsFences: /^(markdown|mdx?|te?xt|)$/i.test(info.trim()), inner: [], depth: 1 };
    } else if (marker.startsWith(outer.marker) && (outer.holdsFences || !info.trim())) {
      outer.depth += info.trim() ? 1 : -1;
      if (outer.depth > 0) outer.inner.push(index);
      else {
        for (const inner of outer.inner) rows[inner] = '';
        outer = undefined;
      }
    }
  }
  return rows;
}

function isClosed({ type, markup, content }: Token, rows: string[]): boolean {
  if (type === 'html_block') return content.includes('-->');
  const opensAnother = content.split('\n').some((row) => row.startsWith(markup) && /^[`~]+\w/.test(row));
  return !opensAnother && rows.length > 1 && rows.at(-1)?.trim().startsWith(markup) === true;
}

function proseLine(raw: string, index: number): Line {
  const text = raw.trim();
  const depth = raw.slice(0, raw.length - raw.trimStart().length).replaceAll('\t', '    ').length;
  const line: Line = { number: index + 1, kind: text ? 'text' : 'blank', depth, text, raw };
  const bullet = BULLET.exec(text);
  const rest = text.slice(bullet?.[0].length);
  const box = BOX.exec(rest);
  if (bullet || box) Object.assign(line, { kind: 'item', text: rest.slice(box?.[0].length), ordinal: bullet?.[1] });
  if (box) Object.assign(line, { box: (box[1] ?? '').toLowerCase(), optional: box[2] !== undefined });
  return line;
}

export function statusOfBox(box: string | undefined): 'done' | 'skipped' | 'pending' {
  if (box === '-') return 'skipped';
  return box && 'x✓✔'.includes(box) ? 'done' : 'pending';
}
