/** Finding and following the files in which a CLI records a conversation. */

import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type * as z from 'zod';
import { pathInside } from '../../paths.ts';
import { eventOn, Tail } from './json-lines.ts';

/** The conversation ids that are safe to use in arguments and paths. */
export const PLAIN_ID = /^\w[\w-]{0,127}$/;

/** Empty if the folder cannot be read. */
export function pathsIn(folder: string, { recursive = false } = {}): string[] {
  try {
    return readdirSync(folder, { recursive, encoding: 'utf8' }).map((name) => join(folder, name));
  } catch {
    return [];
  }
}

/**
 * Whether `path` is a record file in `root`. A worker can write there, so pipes and links that lead out are rejected.
 */
export function isRecordFile(root: string, path: string): boolean {
  try {
    return path.endsWith('.jsonl') && statSync(path).isFile() && pathInside(root, path) !== null;
  } catch {
    return false;
  }
}

/** Returns a function that reads the entries appended since its last call. Entries that fail `schema` are dropped. */
export function followFile<T>(path: string, schema: z.ZodType<T>): () => T[] {
  const tail = new Tail(path);
  return () => tail.read().flatMap((line) => schema.safeParse(eventOn(line)).data ?? []);
}

/** Like `followFile`, for all the records under a folder. The folder need not exist yet. */
export function followFolder<T>(root: string, folder: string, schema: z.ZodType<T>): () => T[] {
  const files = new Map<string, () => T[]>();
  return () => {
    for (const path of pathsIn(folder, { recursive: true })) {
      if (!files.has(path) && isRecordFile(root, path)) files.set(path, followFile(path, schema));
    }
    return [...files.values()].flatMap((read) => read());
  };
}
