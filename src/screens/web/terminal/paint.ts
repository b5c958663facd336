import type { PaneFrame, Span } from '../../../machine/protocol.ts';

const CSI = '\x1b[';

/** The bytes that make a terminal of `rows` lines show the frame, or the last lines in use if it has more. */
export function paint({ lines, cursor, modes }: PaneFrame, rows: number): string {
  const used =
    Math.max(
      lines.findLastIndex((line) => line.length > 0),
      cursor?.y ?? 0,
    ) + 1;
  const first = Math.max(0, used - rows);
  const body = Array.from(
    { length: rows },
    (_, y) => `${CSI}${y + 1}H${CSI}0m${CSI}2K${lineOf(lines[first + y] ?? [])}`,
  );
  const showsCursor = cursor !== null && cursor.y >= first;
  return [
    mode(7, false),
    // These two decide which bytes a key or a paste becomes.
    mode(1, modes.application_cursor),
    mode(2004, modes.bracketed_paste),
    ...body,
    showsCursor ? `${CSI}${cursor.y - first + 1};${cursor.x + 1}H` : '',
    mode(25, showsCursor),
  ].join('');
}

/**
 * Positions each span by column, so that nothing shifts if this terminal and the host's disagree on a glyph's width.
 */
function lineOf(spans: Span[]): string {
  let column = 1;
  let bytes = '';
  for (const [style, text, width] of spans) {
    bytes += `${CSI}${column}G${CSI}0${style && `;${style}`}m${text}`;
    column += width ?? [...text].length;
  }
  return bytes;
}

function mode(number: number, on: boolean): string {
  return `${CSI}?${number}${on ? 'h' : 'l'}`;
}
