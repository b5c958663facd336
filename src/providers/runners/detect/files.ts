import { type Dirent, existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import stripJsonComments from 'strip-json-comments';
import { globSync } from 'tinyglobby';
import type * as z from 'zod';
import { decodeText } from '../../../state/model/formats/decode.ts';

export function has(dir: string, file: string): boolean {
  return existsSync(join(dir, file));
}

/** A file's text, without a byte order mark and with Unix line endings. Empty if it cannot be read. */
export function read(dir: string, file: string): string {
  try {
    return decodeText(readFileSync(join(dir, file))).replaceAll('\r\n', '\n');
  } catch {
    return '';
  }
}

/** Allows comments and trailing commas. Null if the file is missing, broken or of another shape. */
export function readJson<T>(dir: string, file: string, schema: z.ZodType<T>): T | null {
  try {
    return schema.parse(JSON.parse(stripJsonComments(read(dir, file), { trailingCommas: true })));
  } catch {
    return null;
  }
}

function entries(dir: string): Dirent[] {
  try {
    return readdirSync(dir, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** The files directly in a folder, sorted. */
export function fileNames(dir: string): string[] {
  return entries(dir)
    .filter((entry) => !entry.isDirectory())
    .map(({ name }) => name)
    .sort();
}

const SKIPPED_FOLDER = /^(\..*|fixtures|node_modules|vendor|dist|target|__pycache__)$/;

/** Paths from `dir` of the matching files in `folder`, and up to `depth` levels below it. */
export function* findFiles(dir: string, folder: string, pattern: RegExp, depth: number): Generator<string> {
  for (const entry of entries(join(dir, folder))) {
    const path = join(folder, entry.name);
    if (!entry.isDirectory()) {
      if (pattern.test(entry.name)) yield path;
    } else if (depth > 0 && !SKIPPED_FOLDER.test(entry.name)) {
      yield* findFiles(dir, path, pattern, depth - 1);
    }
  }
}

/** Whether `findFiles` would find anything. Stops at the first match. */
export function containsFile(dir: string, folder: string, pattern: RegExp, depth: number): boolean {
  return !findFiles(dir, folder, pattern, depth).next().done;
}

/** The folders below `dir` that match a workspace's globs and hold a manifest. `!` excludes. */
export function memberFolders(dir: string, globs: string[], manifest: string): string[] {
  if (globs.length === 0) return [];
  const patterns = globs.map((glob) => `${glob.replace(/\/+$/, '')}/${manifest}`);
  const ignore = ['**/node_modules/**'];
  return globSync(patterns, { cwd: dir, ignore, deep: 5, expandDirectories: false })
    .map((path) => dirname(path))
    .filter((folder) => folder !== '.' && !folder.startsWith('../'))
    .sort();
}

/** Quotes a path for the shell, if it needs that. */
export function quote(path: string): string {
  return /^[\w./@+-]+$/.test(path) ? path : `'${path.replaceAll("'", `'\\''`)}'`;
}
