import { closeSync, openSync, readSync } from 'node:fs';
import { StringDecoder } from 'node:string_decoder';

/** Longer than any event, but stops a program that never ends its line from exhausting memory. */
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

/** Follows a file to which another program appends. It need not exist yet. */
export class Tail {
  private readonly buffer = Buffer.alloc(65_536);
  private readonly decoder = new StringDecoder();
  private readonly lines = new Lines();

  constructor(
    private readonly path: string,
    private position = 0,
  ) {}

  /** The whole lines since the last call, or those in about the next `maxBytes`. */
  read(maxBytes = Infinity): string[] {
    const end = this.position + maxBytes;
    const lines: string[] = [];
    let fd: number | undefined;
    try {
      fd = openSync(this.path, 'r');
      for (let size = -1; size !== 0 && this.position < end; this.position += size) {
        size = readSync(fd, this.buffer, { position: this.position });
        lines.push(...this.lines.push(this.decoder.write(this.buffer.subarray(0, size))));
      }
    } catch {
      // The file may not exist yet. The next call tries again.
    } finally {
      if (fd !== undefined) closeSync(fd);
    }
    return lines;
  }
}
