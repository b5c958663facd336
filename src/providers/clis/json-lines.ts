/** Longer than any event, and short enough that a program which never ends its line cannot fill the memory. */
const MAX_LINE = 32_000_000;

/** Turns chunks of text into lines, however they are split. */
export class Lines {
  private rest = '';

  push(chunk: string): string[] {
    const lines = chunk.split('\n');
    lines[0] = this.rest + lines[0];
    this.rest = (lines.pop() ?? '').slice(0, MAX_LINE);
    return lines;
  }
}

/** The JSON object on a line, after any terminal codes or other noise. Undefined if there is none. */
export function eventOn(line: string): unknown {
  const start = line.indexOf('{"');
  if (start < 0) return undefined;
  try {
    return JSON.parse(line.slice(start));
  } catch {
    return undefined;
  }
}
