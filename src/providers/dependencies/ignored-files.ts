/** Gives a workspace the user's git-ignored files, such as `.env`. */
import { existsSync, mkdirSync, readlinkSync, rmSync, statSync, symlinkSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { failed, messageOf } from '../../state/model/common/errors.ts';
import { oneLine } from '../../state/model/common/text.ts';
import type { Logger } from '../git/context.ts';
import { entryAt, filesUnder, foldersOf, isWithin, setAside } from '../git/plumbing/disk.ts';
import { Note } from '../git/plumbing/note.ts';
import { copyInto } from './copy.ts';
import type { Provision } from './inventory.ts';
import type { Relocation } from './relocation.ts';

const givenSchema = z.record(z.string(), z.object({ stamp: z.string(), at: z.number() }));
type Given = z.infer<typeof givenSchema>;

export interface Folders {
  /** The top folder of the user's checkout. `top` is the workspace's. */
  userTop: string;
  top: string;
  /** The workspace's private folder, for state files and unfinished copies. */
  stateDir: string;
}

export interface ProvideOptions {
  provisions: readonly Provision[];
  /** The files that git tracks at or under the paths provided now or earlier. They are never replaced. */
  tracked: ReadonlyMap<string, unknown>;
  relocation: Relocation;
  /** Where a file that was changed in the workspace is saved before it is replaced. */
  rescueDir: string;
}

export class IgnoredFiles {
  private readonly note: Note<Given>;

  constructor(private readonly folders: Folders & Logger) {
    this.note = new Note(join(folders.stateDir, 'given.json'), givenSchema);
  }

  given(): string[] {
    return Object.keys(this.note.read() ?? {});
  }

  /**
   * Returns a test for whether a workspace file was provided by the user. Editing `.gitignore` cannot make such a file
   * part of a task's change.
   */
  isGiven(): (path: string) => boolean {
    const given = new Set(Object.keys(this.note.read() ?? {}));
    return (path) => given.has(path) || (isWithin(path, given) && entryAt(this.folders.userTop, path) !== undefined);
  }

  /** Returns a test for whether a workspace file is a provided copy that has not been changed since. */
  isUnchanged(): (path: string) => boolean {
    const given = this.note.read() ?? {};
    return (path) => [path, ...foldersOf(path)].some((part) => !this.changedSince(path, given[part]?.at ?? 0));
  }

  /** Marks the chosen copies as stale, so that the next `provide` makes them again. */
  distrust(chosen: (path: string) => boolean): void {
    const given = this.note.read() ?? {};
    const stale = Object.entries(given).flatMap(([path, { at }]) =>
      chosen(path) ? [[path, { stamp: 'spoilt', at }]] : [],
    );
    if (stale.length > 0) this.note.write({ ...given, ...Object.fromEntries(stale) });
  }

  /**
   * Brings the workspace's copies and links up to date. A file is copied again when either side has changed. A folder
   * is copied again only if it is missing, was invalidated or the user's has changed, so that build output in it
   * survives.
   */
  async provide({ provisions, tracked, relocation, rescueDir }: ProvideOptions): Promise<void> {
    const { userTop, top } = this.folders;
    const before = this.note.read() ?? {};
    const wanted = this.providable(provisions, tracked);
    const given: Given = {};
    const clear = (path: string): void => {
      const files = entryAt(top, path)?.isDirectory()
        ? filesUnder(join(top, path)).map((inner) => `${path}/${inner}`)
        : [path];
      const changed = files.filter((file) => !tracked.has(file) && this.changedSince(file, before[path]?.at ?? 0));
      for (const file of changed) setAside(top, file, rescueDir);
      rmSync(join(top, path), { recursive: true, force: true });
    };

    const kept = new Set([
      ...wanted.map(({ path }) => path),
      ...tracked.keys(),
      ...[...tracked.keys()].flatMap(foldersOf),
    ]);
    for (const path of Object.keys(before)) if (!kept.has(path) && entryAt(top, path)) clear(path);
    const due = wanted.filter((provision) => !this.isUpToDate(provision, before[provision.path]));
    for (const { path } of wanted) given[path] = before[path] ?? { stamp: 'spoilt', at: 0 };
    // Record the paths before copying, so that a snapshot after a crash does not mistake a copy for a worker's change.
    this.note.write(given);
    for (const { path, how, stamp } of due) {
      if (!existsSync(join(userTop, path))) continue;
      if (entryAt(top, path)) clear(path);
      await this.give(path, how, relocation);
      given[path] = { stamp, at: Math.max(Date.now(), entryAt(top, path)?.ctimeMs ?? 0) };
    }
    this.note.write({ ...given });
  }

  /**
   * Drops tracked paths, and splits a folder that holds tracked files into single files. Also drops paths below a
   * symlink, since writing there would change the user's own files.
   */
  private providable(provisions: readonly Provision[], tracked: ProvideOptions['tracked']): Provision[] {
    const { userTop, top } = this.folders;
    const trackedFolders = new Set(provisions.length > 0 ? [...tracked.keys()].flatMap(foldersOf) : []);
    const links = new Set(
      provisions.flatMap(({ path, how }) => (how === 'link' && !trackedFolders.has(path) ? path : [])),
    );
    const eachFile = (folder: Provision): Provision[] =>
      filesUnder(join(userTop, folder.path)).map((inner) => ({ ...folder, path: `${folder.path}/${inner}` }));
    const isReachable = (path: string): boolean =>
      foldersOf(path).every((folder) => !links.has(folder) && entryAt(top, folder)?.isDirectory() !== false);
    return provisions
      .flatMap((provision) => (trackedFolders.has(provision.path) ? eachFile(provision) : [provision]))
      .filter(({ path }) => !tracked.has(path) && isReachable(path));
  }

  private isUpToDate({ path, how, stamp }: Provision, given: Given[string] | undefined): boolean {
    const { userTop, top } = this.folders;
    const entry = entryAt(top, path);
    if (how === 'link')
      return entry?.isSymbolicLink() === true && readlinkSync(join(top, path)) === join(userTop, path);
    if (!entry || given?.stamp !== stamp) return false;
    if (entry.isSymbolicLink()) return entryAt(userTop, path)?.isSymbolicLink() === true;
    return entry.isDirectory() || !this.changedSince(path, given.at);
  }

  private changedSince(path: string, time: number): boolean {
    const entry = entryAt(this.folders.top, path);
    return entry?.isFile() === true && entry.ctimeMs > time;
  }

  private async give(path: string, how: Provision['how'], relocation: Relocation): Promise<void> {
    const { userTop, top, stateDir } = this.folders;
    const [from, to] = [join(userTop, path), join(top, path)];
    // The user's build output must look older than the workspace's sources, or `make` would consider it up to date.
    const newest = new Date((statSync(top).birthtimeMs || Date.now()) - 1000);
    const onFile = (file: string): void => {
      if (statSync(file).mtime > newest) utimesSync(file, newest, newest);
    };
    try {
      mkdirSync(dirname(to), { recursive: true });
      if (how === 'link') symlinkSync(from, to);
      else await copyInto({ from, to, relocation, drafts: stateDir, onFile });
    } catch (error) {
      const problem = `Could not ${how} ${path} into a workspace: ${oneLine(messageOf(error), 300)}`;
      if (/ENOSPC|No space/.test(problem)) throw failed(`${problem}\nFree some disk space, then run again.`);
      this.folders.warn(`${problem}. It goes on without.`);
    }
  }
}
