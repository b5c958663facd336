/** Files that the user names on the command line. */
import { writeFileSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { failed, invalid, messageOf } from '../../state/model/errors.ts';
import { decodeText, readText } from '../../state/store/disk.ts';

/** The text of a file, or of stdin for `-`. */
export async function readInput(file: string): Promise<string> {
  if (file === '-') return decodeText(await buffer(process.stdin));
  let text: string | null;
  try {
    text = readText(file);
  } catch (error) {
    throw invalid(messageOf(error));
  }
  if (text === null) throw invalid(`There is no file ${file}. Check its name, which is read from ${process.cwd()}`);
  return text;
}

export function writeOutput(file: string, text: string): void {
  try {
    writeFileSync(file, text);
  } catch (error) {
    throw failed(`Cannot write ${file}: ${messageOf(error)}. Name a file in a folder you may write to.`);
  }
}
