/** Packs and unpacks the in-memory tar archives that carry files to and from a box. */
import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { extract, pack } from 'tar-stream';
import { filesUnder } from '../../git/plumbing/disk.ts';

export interface Entry {
  name: string;
  bytes: Buffer;
  mode?: number;
}

export function packEntries(entries: readonly Entry[]): Promise<Buffer> {
  const archive = pack();
  for (const { name, bytes, mode = 0o600 } of entries) archive.entry({ name, mode }, bytes);
  archive.finalize();
  return buffer(archive);
}

/** Returns only regular files, and skips any name that contains `..`. */
export async function unpackEntries(bytes: Buffer): Promise<Entry[]> {
  const archive = extract();
  archive.end(bytes);
  const entries: Entry[] = [];
  for await (const entry of archive) {
    const [name, content] = [entry.header.name.replace(/^\.\//, ''), await buffer(entry)];
    if (entry.header.type === 'file' && !`/${name}/`.includes('/../')) entries.push({ name, bytes: content });
  }
  return entries;
}

export function entriesIn(dir: string, prefix: string): Entry[] {
  return filesUnder(dir).flatMap((name) => {
    const stats = lstatSync(join(dir, name));
    return stats.isFile()
      ? { name: `${prefix}/${name}`, bytes: readFileSync(join(dir, name)), mode: stats.mode & 0o777 }
      : [];
  });
}
