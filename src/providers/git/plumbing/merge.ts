import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { foldersOf, isWithin, withTempDir } from './disk.ts';
import { type Edit, type Entry, isRegular, pathsOf, sameEntry, type Trees } from './trees.ts';

export interface Sides<T> {
  base: T;
  ours: T;
  theirs: T;
}

export interface Merge {
  /** Where there is a conflict it holds our side, unless markers were asked for. */
  tree: string;
  conflicts: string[];
}

export interface MergeOptions {
  /** Where lines of a text file conflict, take ours and merge the rest. That is then not reported as a conflict. */
  ourLinesWin?: boolean;
}

/** Three-way merge of trees that follows no renames and runs no merge drivers, so it tells exactly whose lines are whose. */
export async function mergeByPath(trees: Trees, sides: Sides<string>, options: MergeOptions = {}): Promise<Merge> {
  const { base, ours, theirs } = sides;
  if (base === theirs || ours === theirs) return { tree: ours, conflicts: [] };
  if (base === ours) return { tree: theirs, conflicts: [] };

  const [ourDeltas, theirDeltas] = await Promise.all([trees.diff(base, ours), trees.diff(base, theirs)]);
  const ourEntries = new Map(ourDeltas.map(({ path, to }) => [path, to]));
  const clashes = conflictsWith(pathsOf(ourDeltas.filter(({ to }) => to)));
  const edits: Edit[] = [];
  const conflicts: string[] = [];
  for (const { path, from, to } of theirDeltas) {
    const our = ourEntries.get(path);
    if (to && clashes(path)) conflicts.push(path);
    else if (our === undefined) edits.push({ path, to });
    else if (!sameEntry(our, to)) {
      const merged = from && our && to && (await mergeEntries(trees, { base: from, ours: our, theirs: to }, options));
      if (!merged) conflicts.push(path);
      else if (!sameEntry(merged, our)) edits.push({ path, to: merged });
    }
  }
  return { tree: await trees.edit(ours, edits), conflicts };
}

/** Whether a file at some path would lie inside one of these files, or take the place of a folder of theirs. */
function conflictsWith(paths: readonly string[]): (path: string) => boolean {
  const files = new Set(paths);
  const folders = new Set(paths.flatMap(foldersOf));
  return (path) => folders.has(path) || (!files.has(path) && isWithin(path, files));
}

/** Symlinks and submodules have no lines to merge. */
async function mergeEntries(trees: Trees, sides: Sides<Entry>, options: MergeOptions): Promise<Entry | null> {
  const { base, ours, theirs } = sides;
  if (![base, ours, theirs].every(isRegular)) return null;
  const ids = { base: base.id, ours: ours.id, theirs: theirs.id };
  const id = changedSide(ids) ?? (await mergeText(trees, ids, options));
  const mode = changedSide({ base: base.mode, ours: ours.mode, theirs: theirs.mode });
  return id && mode ? { id, mode } : null;
}

/** Null if both sides changed, each in its own way. */
function changedSide({ base, ours, theirs }: Sides<string>): string | null {
  if (base === theirs || ours === theirs) return ours;
  return base === ours ? theirs : null;
}

/** Null on a conflict, and for binary files. */
function mergeText(trees: Trees, blobs: Sides<string>, options: MergeOptions): Promise<string | null> {
  return withTempDir(trees.tempDir, async (dir) => {
    const files = await Promise.all(
      (['ours', 'base', 'theirs'] as const).map(async (side) => {
        await writeFile(join(dir, side), await trees.readBlob(blobs[side]));
        return join(dir, side);
      }),
    );
    const favour = options.ourLinesWin ? ['--ours'] : [];
    const { code, stdout } = await trees.git.attempt(['merge-file', '--stdout', ...favour, ...files]);
    return code === 0 ? trees.writeBlob(stdout) : null;
  });
}
