/** Matches any control other than a colour, a line break, or a move or erase within one line. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it looks for
const NOT_PLAIN = /[\x00-\x07\x0b\x0c\x0e-\x1a\x1c-\x1f\x7f-\x9f]|\x1b(?!\[[\d;:]*[mK])/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: likewise
const STYLE = /\x1b\[[\d;:]*m/g;
const STYLE_RESET = '\x1b[0m';
const MOST_CHARACTERS = 1024 * 1024;

export function isPlainLines(text: string): boolean {
  return !NOT_PLAIN.test(text);
}

/**
 * A queue of plain lines that are not yet emulated. In a flood of output, most would leave the scrollback unseen, so
 * the oldest are dropped here and only their style changes are kept.
 */
export class Backlog {
  #chunks: { text: string; lines: number }[] = [];
  #lines = 0;
  #characters = 0;

  get isEmpty(): boolean {
    return this.#chunks.length === 0;
  }

  /** True when the lines are so long that they must be emulated now to bound memory. */
  get isFull(): boolean {
    return this.#characters > MOST_CHARACTERS;
  }

  /** Keeps at least the last `keep` lines. Returns how many were dropped, and the style sequences that those set. */
  add(text: string, keep: number): { dropped: number; styles: string } {
    const endsLast = text.startsWith('\n') && this.#chunks.at(-1)?.text.endsWith('\r');
    const lines = countLines(text) + (endsLast ? 1 : 0);
    this.#chunks.push({ text, lines });
    this.#lines += lines;
    this.#characters += text.length;
    const before = this.#lines;
    let styles = '';
    for (let first = this.#chunks[0]; first && this.#lines - first.lines >= keep; first = this.#chunks[0]) {
      this.#chunks.shift();
      this.#lines -= first.lines;
      this.#characters -= first.text.length;
      styles += stylesLeftBy(first.text);
    }
    return { dropped: before - this.#lines, styles };
  }

  take(): string[] {
    const texts = this.#chunks.map(({ text }) => text);
    [this.#chunks, this.#lines, this.#characters] = [[], 0, 0];
    return texts;
  }
}

/** Counts only CRLF, since after a bare line feed the cursor's column depends on earlier text. */
function countLines(text: string): number {
  let lines = 0;
  for (let at = text.indexOf('\r\n'); at >= 0; at = text.indexOf('\r\n', at + 2)) lines++;
  return lines;
}

function stylesLeftBy(text: string): string {
  return (
    text
      .slice(Math.max(0, text.lastIndexOf(STYLE_RESET)))
      .match(STYLE)
      ?.join('') ?? ''
  );
}
