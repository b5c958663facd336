import { readInput } from '../host/services/files.ts';
import { askUnseen } from '../screens/text/settings.ts';
import { invalid } from '../state/model/common/errors.ts';

/** Reads a secret from a hidden prompt or from stdin, so that it stays out of the shell's history. */
export async function readSecret(what: string): Promise<string> {
  const secret = process.stdin.isTTY
    ? await askUnseen(`${what} (not shown): `)
    : (await readInput('-')).replace(/\r?\n$/, '');
  if (secret === '') throw invalid('Nothing was given, so nothing was stored. Type it in a terminal, or pipe it in.');
  return secret;
}
