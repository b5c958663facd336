import {
  closeSync,
  cpSync,
  fchmodSync,
  fchownSync,
  fdatasyncSync,
  fstatSync,
  fsyncSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  readSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { codeOf, failed, messageOf } from '../model/common/errors.ts';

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

/** A stretch of a file, in bytes. */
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
  if (rest.length > 0) yield new TextDecoder().decode(rest);
}

/** Its length, less a last line that is only half written. */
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

/** UTF-8, or UTF-16 where a byte-order mark says so. The mark is dropped. */
export function decodeText(bytes: Buffer): string {
  const encodings: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be' };
  return new TextDecoder(encodings[bytes.toString('hex', 0, 2)]).decode(bytes);
}

function writing(path: string, write: () => void): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    write();
  } catch (error) {
    const fix = codeOf(error) === 'ENOSPC' ? 'Free some disk space' : 'Check that you may write there';
    throw failed(`Cannot write ${path}: ${messageOf(error)}. ${fix}, then try again.`);
  }
}

/**
 * Replaces a file whole or not at all, through a link if it is one, and keeps its mode and owner. With `durable`, it also
 * outlasts a power cut once this returns. write-file-atomic would put in place the part that a nearly full disk took.
 */
export function writeWhole(path: string, data: string | Buffer, options: { durable: boolean; mode?: number }): void {
  writing(path, () => {
    const old = statSync(path, { throwIfNoEntry: false });
    const file = old ? realpathSync.native(path) : path;
    const draft = `${file}.${process.pid}`;
    const mode = options.mode ?? old?.mode;
    try {
      withDescriptor(
        draft,
        'w',
        (descriptor) => {
          if (mode !== undefined) ifAllowed(() => fchmodSync(descriptor, mode));
          if (old) ifAllowed(() => fchownSync(descriptor, old.uid, old.gid));
          writeFileSync(descriptor, data);
          if (options.durable) fsyncSync(descriptor);
        },
        mode,
      );
      renameSync(draft, file);
    } catch (error) {
      rmSync(draft, { force: true });
      throw error;
    }
    // The rename is only as safe as the folder that records it.
    if (options.durable) withDescriptor(dirname(file), 'r', fsyncSync);
  });
}

/** Some file systems have no modes or owners, and only root may give a file away. */
function ifAllowed(change: () => void): void {
  try {
    change();
  } catch (error) {
    if (!['EPERM', 'EINVAL', 'ENOSYS', 'ENOTSUP'].includes(codeOf(error) ?? '')) throw error;
  }
}

export function append(path: string, text: string, { durable }: { durable: boolean }): void {
  writing(path, () =>
    withDescriptor(path, 'a', (descriptor) => {
      writeFileSync(descriptor, text);
      if (durable) fdatasyncSync(descriptor);
    }),
  );
}

function withDescriptor(path: string, flags: string, use: (descriptor: number) => void, mode?: number): void {
  const descriptor = openSync(path, flags, mode);
  try {
    use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Copies a file, a folder or a link to a new place. From Node 22 on, `cpSync` alone refuses a link that dangles. */
export function copyAsIs(from: string, to: string): void {
  mkdirSync(dirname(to), { recursive: true });
  if (lstatSync(from).isSymbolicLink()) symlinkSync(readlinkSync(from), to);
  else cpSync(from, to, { recursive: true, verbatimSymlinks: true });
}
