/** Anything but text, colours, and what moves or erases within one line. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it looks for
const BEYOND_LINES = /[\x00-\x07\x0b\x0c\x0e-\x1a\x1c-\x1f\x7f-\x9f]|\x1b(?!\[[\d;:]*[mK])/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: likewise
const STYLE = /\x1b\[[\d;:]*m/g;
const STYLE_RESET = '\x1b[0m';
const MOST_CHARACTERS = 1024 * 1024;

export function isPlainLines(text: string): boolean {
  return !BEYOND_LINES.test(text);
}

/**
 * Plain lines that have yet to be emulated. In a flood, most would leave the scrollback before anyone looked. Those are
 * dropped here, and all that they leave behind is the style that they set.
 */
export class Backlog {
  #chunks: { text: string; lines: number }[] = [];
  #lines = 0;
  #characters = 0;

  get isEmpty(): boolean {
    return this.#chunks.length === 0;
  }

  /** Its lines are so long that it has to be emulated to stay small. */
  get isFull(): boolean {
    return this.#characters > MOST_CHARACTERS;
  }

  /** Keeps at least the last `keep` lines. Says how many it dropped, and which sequences stand for them. */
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

/** Only after a carriage return is the cursor's column known whatever came before. */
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
