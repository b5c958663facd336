import stringWidth from 'string-width';

export interface Grapheme {
  text: string;
  index: number;
  width: number;
}

/** ASCII, and the punctuation, arrows, lines and marks that the workbench draws with. Each takes one cell. */
const NARROW = /^[\x20-\x7e·…‹›←-↓─-╿▸●○◌✓✗]*$/;

/**
 * Latin, Cyrillic, kana and ideographs without combining marks. Each character is a grapheme, so no segmenter is
 * needed.
 */
const SIMPLE_SCRIPTS =
  /^[\x20-\x7e\u00c0-\u024f\u0400-\u045f\u3001-\u3011\u3041-\u3096\u30a1-\u30fc\u4e00-\u9fff\uff01-\uff5e]*$/;
const FIRST_WIDE = '\u3000';

const MAX_CACHED_WIDTHS = 20_000;

const widths = new Map<string, number>();
let segmenter: Intl.Segmenter | undefined;

export function isNarrow(text: string): boolean {
  return NARROW.test(text);
}

export function* graphemes(text: string): Generator<Grapheme> {
  if (isNarrow(text)) {
    for (let index = 0; index < text.length; index++) yield { text: text.charAt(index), index, width: 1 };
    return;
  }
  if (SIMPLE_SCRIPTS.test(text)) {
    for (let index = 0; index < text.length; index++) {
      const letter = text.charAt(index);
      yield { text: letter, index, width: letter < FIRST_WIDE ? 1 : 2 };
    }
    return;
  }
  segmenter ??= new Intl.Segmenter();
  // Segmenting takes quadratic time, so a long string is segmented in pieces.
  for (let start = 0; start < text.length; ) {
    const piece = [...segmenter.segment(text.slice(start, start + 512))];
    if (start + 512 < text.length && piece.length > 2) piece.length -= 2;
    for (const { segment } of piece) {
      yield { text: segment, index: start, width: isNarrow(segment) ? 1 : cellsOf(segment) };
      start += segment.length;
    }
  }
}

function cellsOf(grapheme: string): number {
  if (widths.size > MAX_CACHED_WIDTHS) widths.clear();
  const width = widths.get(grapheme) ?? Math.min(2, stringWidth(grapheme));
  widths.set(grapheme, width);
  return width;
}

/** The display width in terminal cells. */
export function widthOf(text: string): number {
  if (isNarrow(text)) return text.length;
  let total = 0;
  for (const { width } of graphemes(text)) total += width;
  return total;
}

/** The longest prefix of `text` that fits in `width` cells. */
export function take(text: string, width: number): string {
  if (isNarrow(text)) return text.slice(0, Math.max(0, width));
  let used = 0;
  for (const grapheme of graphemes(text)) {
    used += grapheme.width;
    if (used > width) return text.slice(0, grapheme.index);
  }
  return text;
}

/** Breaks a line into pieces that fit, after a space if `words` is set. The pieces join back into the original line. */
export function breakLine(line: string, width: number, words: boolean): string[] {
  if (line.length * 2 <= width || (line.length <= width && isNarrow(line))) return [line];
  const pieces: string[] = [];
  let start = 0;
  let used = 0;
  let gap = { index: 0, used: 0 };
  for (const grapheme of graphemes(line)) {
    const hangs = words && grapheme.text === ' ' && used === width;
    while (!hangs && used > 0 && used + grapheme.width > width) {
      const cut = gap.index > start ? gap : { index: grapheme.index, used };
      pieces.push(line.slice(start, cut.index));
      start = cut.index;
      used -= cut.used;
    }
    used += grapheme.width;
    if (words && grapheme.text === ' ') gap = { index: grapheme.index + 1, used };
  }
  return [...pieces, line.slice(start)];
}
