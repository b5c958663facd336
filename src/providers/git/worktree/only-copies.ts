/** Finds what a workspace holds that no snapshot does. */
import { existsSync, readdirSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { isPackageFolder } from '../../dependencies/ecosystems.ts';
import { liesIn } from '../../paths.ts';
import { foldersOf, readLine } from '../plumbing/disk.ts';
import { type Delta, SUBMODULE_MODE } from '../plumbing/trees.ts';
import { CACHE_MARKERS, isDependencyName } from '../plumbing/untracked.ts';

/**
 * The files that are not `held` elsewhere, such as ignored ones that a worker wrote. Packages and caches are skipped.
 */
export function filesOnlyIn(top: string, held: (path: string) => boolean, folder = ''): string[] {
  return readdirSync(join(top, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (path === '.git' || isDependencyName(entry.name)) return [];
    if (!entry.isDirectory()) return entry.isFile() && !held(path) ? [path] : [];
    const isCache = CACHE_MARKERS.some((name) => existsSync(join(top, path, name)));
    const isSubmodule = existsSync(join(top, path, '.git')) && held(path);
    return isCache || isSubmodule || isPackageFolder(top, path) ? [] : filesOnlyIn(top, held, path);
  });
}

/** The `.git` of each repository, such as a scaffolder makes, whose files a change adds. */
export function nestedGitDirs(top: string, deltas: readonly Delta[]): string[] {
  const added = deltas.filter(({ from, to }) => !from && to?.mode !== SUBMODULE_MODE);
  const folders = new Set(added.flatMap(({ path }) => foldersOf(path)));
  return [...folders].map((folder) => `${folder}/.git`).filter((path) => existsSync(join(top, path)));
}

/** The worktrees that an agent has made for itself inside the workspace. */
export function agentWorktrees(top: string): string[] {
  const records = join(top, '.git', 'worktrees');
  const dirs = (existsSync(records) ? readdirSync(records) : []).map((name) =>
    dirname(readLine(join(records, name, 'gitdir')) ?? ''),
  );
  return dirs.filter((dir) => dir !== top && liesIn(top, dir) && existsSync(dir)).map((dir) => relative(top, dir));
}
