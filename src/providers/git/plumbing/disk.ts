import {
  accessSync,
  constants,
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  type Stats,
  statfsSync,
  statSync,
  utimesSync,
} from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { copyAsIs } from '../../../files.ts';
import { codeOf } from '../../../state/model/common/errors.ts';

const TEMP_PREFIX = 'cloop-tmp-';
const STALE_AFTER_MS = 60 * 60_000;
/** Treat the disk as full below this, since git frees a little by removing what it could not finish. */
const NEARLY_FULL_BYTES = 2 ** 20;

/** The remedy for a git failure. It checks for a full disk, which git does not always report. */
export function remedyAt(dir: string): string {
  const disk = existsSync(dir) ? statfsSync(dir) : null;
  return disk && disk.bavail * disk.bsize < NEARLY_FULL_BYTES ? 'Free some disk space' : 'Put that right';
}

/** The folders above a path, outermost first: `a` and `a/b` for `a/b/c`. */
export function foldersOf(path: string): string[] {
  const parts = path.split('/');
  return parts.slice(1).map((_, index) => parts.slice(0, index + 1).join('/'));
}

/** Whether the path is one of `roots` or lies in one. */
export function isWithin(path: string, roots: ReadonlySet<string>): boolean {
  return roots.size > 0 && (roots.has(path) || foldersOf(path).some((folder) => roots.has(folder)));
}

/** What git would see at a path: nothing, if a parent of it is a file or a symlink. */
export function entryAt(top: string, path: string): Stats | undefined {
  const look = (part: string): Stats | undefined => lstatSync(join(top, part), { throwIfNoEntry: false });
  return foldersOf(path).every((folder) => look(folder)?.isDirectory()) ? look(path) : undefined;
}

export function isFileAt(top: string, path: string): boolean {
  const entry = entryAt(top, path);
  return entry !== undefined && (entry.isFile() || entry.isSymbolicLink());
}

/** A file that we may not read, such as one a container made, cannot be saved. */
export function isReadable(file: string): boolean {
  try {
    if (lstatSync(file).isFile()) accessSync(file, constants.R_OK);
    return true;
  } catch {
    return false;
  }
}

/** Everything but folders under `dir`, relative to it. Symlinks are not followed. */
export function filesUnder(dir: string): string[] {
  if (!existsSync(dir)) return [];
  return readdirSync(dir, { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? filesUnder(join(dir, entry.name)).map((path) => `${entry.name}/${path}`) : [entry.name],
  );
}

/** Moves a file over another in one step. A draft that is a folder stands for a submodule, whose files stay. */
export function moveOver(draft: string, file: string): void {
  const [isFolder, wasFolder] = [draft, file].map((path) => lstatSync(path, { throwIfNoEntry: false })?.isDirectory());
  if (isFolder && wasFolder) return;
  if (isFolder || wasFolder) rmSync(file, { recursive: true, force: true });
  mkdirSync(dirname(file), { recursive: true });
  try {
    renameSync(draft, file);
  } catch (error) {
    if (codeOf(error) !== 'EXDEV') throw error;
    const beside = join(dirname(file), `.cloop-draft-${process.pid}`);
    try {
      copyAsIs(draft, beside);
      renameSync(beside, file);
    } finally {
      rmSync(beside, { recursive: true, force: true });
    }
  }
}

/** A new folder under `CLOOP_HOME`, for files that must be moved out of the way and that git does not hold. */
export function newRescueDir(home: string): string {
  return join(home, 'displaced', new Date().toISOString().replaceAll(':', '-'));
}

/** Moves a file or folder to the same path under `rescueDir`, and returns where it is now. */
export function setAside(top: string, path: string, rescueDir: string): string {
  const [from, to] = [join(top, path), join(rescueDir, path)];
  mkdirSync(dirname(to), { recursive: true });
  rmSync(to, { recursive: true, force: true });
  try {
    renameSync(from, to);
  } catch (error) {
    if (codeOf(error) !== 'EXDEV') throw error;
    copyAsIs(from, to);
    rmSync(from, { recursive: true });
  }
  return to;
}

/** Changes whenever the file is written or replaced. */
export function stampOf(top: string, path: string): string {
  const stats = entryAt(top, path);
  return `${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`;
}

export function removeLocksUnder(dir: string): void {
  for (const path of filesUnder(dir)) if (path.endsWith('.lock')) rmSync(join(dir, path), { force: true });
}

/**
 * Git trusts what an index says of a file only if the index is newer than the file, so a copy must not look newer than
 * its original. Throws `EEXIST` rather than overwrite.
 */
export function copyIndex(from: string, to: string): void {
  const seconds = Math.floor(statSync(from).mtimeMs / 1000);
  copyFileSync(from, to, constants.COPYFILE_EXCL);
  utimesSync(to, seconds, seconds);
}

/** Removes what a crash left. Recent folders stay, since a running command may be using them. */
export function removeStaleTempDirs(parent: string): void {
  for (const name of existsSync(parent) ? readdirSync(parent) : []) {
    const age = Date.now() - (entryAt(parent, name)?.mtimeMs ?? Date.now());
    if (name.startsWith(TEMP_PREFIX) && age > STALE_AFTER_MS)
      rmSync(join(parent, name), { recursive: true, force: true });
  }
}

export async function withTempDir<T>(parent: string, body: (dir: string) => Promise<T>): Promise<T> {
  mkdirSync(parent, { recursive: true });
  const dir = await mkdtemp(join(parent, TEMP_PREFIX));
  try {
    return await body(dir);
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
}

/** One of git's files of a single line. Null if it cannot be read. */
export function readLine(file: string): string | null {
  try {
    return readFileSync(file, 'utf8').replace(/\n$/, '');
  } catch {
    return null;
  }
}
