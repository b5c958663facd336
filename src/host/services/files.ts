/** Files that the user names on the command line. */

import { isUtf8 } from 'node:buffer';
import { createReadStream, writeFileSync } from 'node:fs';
import { codeOf, failed, invalid, messageOf } from '../../state/model/common/errors.ts';
import { MAX_FILE_BYTES } from '../../state/model/common/limits.ts';
import { decodeText } from '../../state/model/formats/decode.ts';
import { tooLarge } from '../../state/model/formats/document.ts';
import type { Imported, ImportOptions } from '../../state/store/importers/index.ts';

/** The text of a file, or of stdin for `-`. Reading stops at the size limit, so an endless pipe is refused too. */
export async function readInput(file: string): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of file === '-' ? process.stdin : createReadStream(file)) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > MAX_FILE_BYTES) break;
    }
  } catch (error) {
    if (codeOf(error) === 'ENOENT')
      throw invalid(`There is no file ${file}. Check its name, which is read from ${process.cwd()}`);
    throw invalid(`Cannot read ${file}: ${messageOf(error)}. Check that it is a file you may read.`);
  }
  if (size > MAX_FILE_BYTES) throw tooLarge(sourceName(file));

  const bytes = Buffer.concat(chunks);
  const text = decodeText(bytes);
  const garbled = text.search(isUtf8(bytes) ? /\0/ : /[\0\uFFFD]/);
  if (garbled < 0) return text;
  const line = text.slice(0, garbled).split('\n').length;
  throw invalid(`${sourceName(file)}:${line}: this is not UTF-8 or UTF-16 text. Save the file as UTF-8 and try again.`);
}

/** The name that messages use for the file. */
export function sourceName(file: string): string {
  return file === '-' ? 'stdin' : file;
}

export function writeOutput(file: string, text: string): void {
  try {
    writeFileSync(file, text);
  } catch (error) {
    throw failed(`Cannot write ${file}: ${messageOf(error)}. Name a file in a folder you may write to.`);
  }
}

/** The plan in a file of any format that cloop knows. */
export async function readPlanFile(file: string, options: ImportOptions): Promise<Imported> {
  const { importPlan } = await import('../../state/store/importers/index.ts');
  return importPlan(await readInput(file), sourceName(file), options);
}
