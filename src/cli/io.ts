/** Input and output that several commands share. */

import { readInput, writeOutput } from '../host/services/files.ts';
import { canAsk } from '../screens/text/ask.ts';
import { note, printRaw } from '../screens/text/output.ts';
import { invalid } from '../state/model/common/errors.ts';

/** Writes a document to the file that the user named, or else to stdout. */
export function writeDocument(text: string, file = '-'): void {
  if (file === '-') {
    printRaw(text);
  } else {
    writeOutput(file, text);
    note(`Wrote ${file}`);
  }
}

/** Reads a secret from a hidden prompt or from stdin, so that it stays out of the shell's history. */
export async function readSecret(what: string): Promise<string> {
  const secret = process.stdin.isTTY
    ? await (await import('../screens/text/settings.ts')).askUnseen(`${what} (not shown): `)
    : (await readInput('-')).replace(/\r?\n$/, '');
  if (secret === '') throw invalid('Nothing was given, so nothing was stored. Type it in a terminal, or pipe it in.');
  return secret;
}

export function hasFullScreen(): boolean {
  return canAsk() && Boolean(process.stdout.isTTY);
}
