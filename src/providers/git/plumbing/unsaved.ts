/** Finds what a worker wrote where no snapshot looks: in ignored files and installed packages. */
import { chmodSync, existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { failed } from '../../../state/model/common/errors.ts';
import { isPackageFolder } from '../../dependencies/ecosystems.ts';
import { runShortProgram } from '../../process/short-programs.ts';
import { foldersOf } from './disk.ts';
import { isDependencyName } from './untracked.ts';

const PATHS_PER_CALL = 500;
const COARSEST_TICK_MS = 2000;
/** Tools keep their caches and generated clients under hidden names, beside the folders that hold packages. */
const CACHE_IN_PACKAGES = /(^|\/)node_modules\/\.(?!(bin|pnpm|store|bun|deno)\/)|(^|\/)__pycache__\//;

export interface Unsaved {
  files: string[];
  /** Folders of installed packages. */
  packages: string[];
  /**
   * Python bytecode. It is validated only by its source's size and the second of its last write, so it can be stale.
   */
  bytecode: string[];
}

/** Looks in `untracked`, files and whole folders, for what was written after `marker` was. Caches do not count. */
export async function findUnsaved(top: string, untracked: readonly string[], marker: string): Promise<Unsaved> {
  const kinds = new Map<string, 'packages' | 'cache' | null>();
  const kindOf = (folder: string): 'packages' | 'cache' | null => {
    if (!kinds.has(folder))
      kinds.set(folder, isPackageFolder(top, folder) ? 'packages' : isCache(top, folder) ? 'cache' : null);
    return kinds.get(folder) ?? null;
  };
  const roots = untracked.map((path) => path.replace(/\/$/, '')).filter((path) => kindOf(path) !== 'cache');
  const [files, packages, bytecode] = [new Set<string>(), new Set<string>(), new Set<string>()];
  for (const path of await writtenSince(top, roots, marker)) {
    const folder = foldersOf(path).find(kindOf);
    if (folder === undefined) (path.endsWith('.pyc') ? bytecode : files).add(path);
    else if (kindOf(folder) === 'packages' && !CACHE_IN_PACKAGES.test(path)) packages.add(folder);
  }
  return { files: [...files], packages: [...packages], bytecode: [...bytecode] };
}

/**
 * Waits for the file system's clock to tick, since a file written in the same tick as `marker` would not count as
 * later.
 */
export async function untilLaterThan(marker: string): Promise<void> {
  const written = statSync(marker).mtimeMs;
  for (const deadline = performance.now() + COARSEST_TICK_MS; performance.now() < deadline; await sleep(1)) {
    // This sets the time of its last change to the disk's present time, and changes nothing else.
    chmodSync(marker, statSync(marker).mode);
    if (statSync(marker).ctimeMs > written) return;
  }
}

/** The files among `roots` and in them. It goes by the time of their last change, which no program can set back. */
export async function writtenSince(top: string, roots: readonly string[], marker: string): Promise<string[]> {
  const found: string[][] = [];
  for (let start = 0; start < roots.length; start += PATHS_PER_CALL) {
    const paths = roots.slice(start, start + PATHS_PER_CALL).map((path) => `./${path}`);
    const argv = [
      'find',
      ...paths,
      '-name',
      '.git',
      '-prune',
      '-o',
      '!',
      '-type',
      'd',
      '-cnewer',
      marker,
      '-print0',
    ] as const;
    const { code, stdout, stderr } = await runShortProgram({
      argv,
      cwd: top,
      inherited: { PATH: process.env.PATH ?? '' },
      env: { LC_ALL: 'C' },
    });
    // Ignore files that are unreadable or gone, since no check can read them either.
    if (code !== 0 && !/Permission denied|No such file/.test(stderr.toString()))
      throw failed(`find failed in ${top}: ${stderr.toString().trim()}\nPut that right, then run again.`);
    found.push(stdout.toString().split('\0').slice(0, -1));
  }
  return found.flat().map((path) => path.slice('./'.length));
}

function isCache(top: string, folder: string): boolean {
  const name = folder.slice(folder.lastIndexOf('/') + 1);
  return (isDependencyName(name) && name !== '__pycache__') || existsSync(join(top, folder, 'CACHEDIR.TAG'));
}
