/** Data goes to stdout, and progress and warnings to stderr. */
import colours from 'picocolors';
import { codeOf } from '../../state/model/common/errors.ts';
import { plainText } from '../../state/model/common/text.ts';
import type { Tone } from '../../state/model/views/narrate.ts';

export type Paint = Record<Tone | 'strong', (text: string) => string>;

function paintFor(stream: NodeJS.WriteStream): Paint {
  const { NO_COLOR, TERM } = process.env;
  const { dim, green, yellow, red, bold } = colours.createColors(Boolean(stream.isTTY) && !NO_COLOR && TERM !== 'dumb');
  return { plain: (text) => text, quiet: dim, good: green, warning: yellow, bad: red, strong: bold };
}

export const paint = paintFor(process.stdout);
export const paintNotes = paintFor(process.stderr);

// Keep working when the reader of a pipe, such as `head`, exits early or the terminal closes.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error) => {
    if (codeOf(error) !== 'EPIPE' && codeOf(error) !== 'EIO') throw error;
  });
}

/** Does not strip escape sequences: the caller must have sanitized the lines. */
export function print(...lines: string[]): void {
  if (lines.length > 0) process.stdout.write(`${lines.join('\n')}\n`);
}

/** Writes a document unchanged to a file or pipe. On a terminal, escape sequences are stripped. */
export function printRaw(text: string): void {
  process.stdout.write(process.stdout.isTTY ? plainText(text) : text);
}

export function printJson(value: unknown): void {
  printRaw(`${JSON.stringify(value, null, 2)}\n`);
}

export function note(text: string): void {
  process.stderr.write(`${plainText(text)}\n`);
}

export function warn(...warnings: string[]): void {
  for (const text of warnings) process.stderr.write(`${paintNotes.warning('warning:')} ${plainText(text)}\n`);
}

export function complain(text: string): void {
  process.stderr.write(`${paintNotes.bad('error:')} ${plainText(text)}\n`);
}
