import { plainText } from '../../../state/model/common/text.ts';
import type { ActionId } from '../keys/table.ts';
import type { Tab } from '../tabs.ts';
import { STYLE } from './style.ts';
import { breakLine, isNarrow, take, widthOf } from './width.ts';

/** What a mouse click can hit. */
export type Target =
  | { kind: 'action'; id: ActionId }
  | { kind: 'tasks' }
  | { kind: 'task'; id: number }
  | { kind: 'pane'; id: string }
  | { kind: 'tabs' }
  | { kind: 'tab'; tab: Tab }
  | { kind: 'version'; version: number }
  /** A line or a file of the diff on screen. */
  | { kind: 'line' | 'file'; index: number }
  | { kind: 'dialog' }
  /** A choice, option, command or field of the open dialog. */
  | { kind: 'item'; index: number };

export interface Segment {
  text: string;
  style: string;
  /** What a click on the segment hits. */
  target?: Target;
}

export type Row = Segment[];

/** A list of rows that can be built lazily, so that a long list costs only as much as its visible part. */
export interface Rows {
  length: number;
  at(index: number): Row | undefined;
  /** A row's text alone, for searching without the cost of styling. */
  textAt?(index: number): string;
}

/**
 * Makes a segment, stripping control characters. All text must pass through here, so it cannot control the terminal.
 */
export function seg(text: string, style: string = STYLE.plain): Segment {
  return { text: isNarrow(text) ? text : plainText(text).replace(/[\n\t]/g, ' '), style };
}

export function space(width: number): Segment {
  return seg(' '.repeat(Math.max(0, width)));
}

export function rowWidth(row: Row): number {
  return row.reduce((sum, { text }) => sum + widthOf(text), 0);
}

export function rowText(row: Row): string {
  return row.map(({ text }) => text).join('');
}

/** Truncates a row with an ellipsis if it does not fit. */
export function clip(row: Row, width: number): Row {
  if (rowWidth(row) <= width) return row;
  const kept: Row = [];
  let room = width - 1;
  for (const segment of room < 0 ? [] : row) {
    const text = take(segment.text, room);
    if (text !== segment.text) return [...kept, { ...segment, text: `${text}…` }];
    kept.push(segment);
    room -= widthOf(text);
  }
  return kept;
}

/** Pads or clips a row to exactly `width` cells. */
export function padTo(row: Row, width: number): Row {
  const clipped = clip(row, width);
  return [...clipped, space(width - rowWidth(clipped))];
}

/** Aligns one part left and the other right. If they do not fit, the left part is clipped. */
export function spread(left: Row, right: Row, width: number): Row {
  const end = clip(right, width);
  return rowWidth(end) === 0 ? padTo(left, width) : [...padTo(left, width - rowWidth(end) - 1), space(1), ...end];
}

export function join(parts: readonly Row[], separator: Segment): Row {
  return parts.filter((part) => part.length > 0).flatMap((part, index) => (index === 0 ? part : [separator, ...part]));
}

export function restyle(row: Row, style: string): Row {
  return row.map((segment) => ({ ...segment, style }));
}

export function clickable(row: Row, target: Target): Row {
  return row.map((segment) => ({ ...segment, target }));
}

export function linesOf(text: string): string[] {
  return plainText(text).replaceAll('\t', '    ').trimEnd().split('\n');
}

/** Wraps text between words. */
export function prose(text: string, width: number, style: string = STYLE.plain): Row[] {
  return linesOf(text).flatMap((line) => breakLine(line, width, true).map((piece) => [seg(piece.trimEnd(), style)]));
}

/** Wraps text at the last column, keeping every space. */
export function verbatim(text: string, width: number, style: string = STYLE.plain): Row[] {
  return linesOf(text).flatMap((line) => breakLine(line, width, false).map((piece) => [seg(piece, style)]));
}

/** Wraps text after a lead, such as a bullet, with a hanging indent. */
export function hanging(lead: Row, text: string, width: number, style: string = STYLE.plain): Row[] {
  const indent = rowWidth(lead);
  return prose(text, width - indent, style).map((row, index) => [...(index === 0 ? lead : [space(indent)]), ...row]);
}

/** Joins the non-empty blocks with a blank row between them. */
export function paragraphs(...blocks: Row[][]): Row[] {
  return blocks.filter((block) => block.length > 0).flatMap((block, index) => (index === 0 ? block : [[], ...block]));
}

export function slice(rows: Rows, top: number, height: number): Row[] {
  return Array.from({ length: Math.max(0, Math.min(height, rows.length - top)) }, (_, y) => rows.at(top + y) ?? []);
}
