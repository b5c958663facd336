import {
  appendFileSync,
  closeSync,
  fstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { writeAtomically } from '../../files.ts';
import { codeOf, failed, messageOf } from '../model/common/errors.ts';
import { decodeText } from '../model/formats/decode.ts';

const BLOCK_BYTES = 256 * 1024;

function unlessMissing<T>(path: string, read: () => T): T | null {
  try {
    return read();
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return null;
    throw failed(`Cannot read ${path}: ${messageOf(error)}. Check that it is a file you may read.`);
  }
}

export function readBytes(path: string): Buffer | null {
  return unlessMissing(path, () => readFileSync(path));
}

/** A file's text, or null if there is no such file. */
export function readText(path: string): string | null {
  const bytes = readBytes(path);
  return bytes && decodeText(bytes);
}

/** A range of a file, in bytes. */
export interface Stretch {
  from?: number;
  to?: number;
}

/** A file's lines, last first, less the empty ones. It reads only as far back as it is asked to. */
export function* linesFromEnd(path: string, stretch?: Stretch): Generator<string> {
  let rest: Buffer = Buffer.alloc(0);
  for (const { block } of blocksFromEnd(path, stretch)) {
    const bytes = Buffer.concat([block, rest]);
    // The first line may have begun in the block before.
    const start = bytes.indexOf('\n');
    rest = start < 0 ? bytes : bytes.subarray(0, start);
    yield* bytes.toString('utf8', rest.length).split('\n').filter(Boolean).reverse();
  }
  if (rest.length > 0) yield decodeText(rest);
}

/** The file's length, without a last line that is only half written. */
export function lengthInWholeLines(path: string): number {
  for (const { block, start } of blocksFromEnd(path))
    if (block.includes('\n')) return start + block.lastIndexOf('\n') + 1;
  return 0;
}

export function* blocksFromEnd(
  path: string,
  { from = 0, to }: Stretch = {},
): Generator<{ block: Buffer; start: number }> {
  const descriptor = unlessMissing(path, () => openSync(path, 'r'));
  if (descriptor === null) return;
  try {
    for (let end = to ?? fstatSync(descriptor).size; end > from; end -= BLOCK_BYTES) {
      const block = Buffer.alloc(Math.min(end - from, BLOCK_BYTES));
      const start = end - block.length;
      unlessMissing(path, () => readSync(descriptor, block, { position: start }));
      yield { block, start };
    }
  } finally {
    closeSync(descriptor);
  }
}

export function listDir(path: string): string[] {
  return unlessMissing(path, () => readdirSync(path).sort()) ?? [];
}

/** The files under a folder, as paths from it. Links are not followed. */
export function listFiles(dir: string): string[] {
  const entries = unlessMissing(dir, () => readdirSync(dir, { withFileTypes: true })) ?? [];
  return entries
    .flatMap((entry) => {
      if (entry.isDirectory()) return listFiles(join(dir, entry.name)).map((path) => `${entry.name}/${path}`);
      return entry.isFile() ? entry.name : [];
    })
    .sort();
}

/** `writeAtomically`, with an error that tells the user what to do. */
export function writeWhole(path: string, data: string | Buffer, options: { durable: boolean; mode?: number }): void {
  writing(path, () => writeAtomically(path, data, options));
}

export function append(path: string, text: string, { durable }: { durable: boolean }): void {
  writing(path, () => {
    mkdirSync(dirname(path), { recursive: true });
    appendFileSync(path, text, { flush: durable });
  });
}

function writing(path: string, write: () => void): void {
  try {
    write();
  } catch (error) {
    const fix = codeOf(error) === 'ENOSPC' ? 'Free some disk space' : 'Check that you may write there';
    throw failed(`Cannot write ${path}: ${messageOf(error)}. ${fix}, then try again.`);
  }
}
