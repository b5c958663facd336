/** Lists the user's ignored files and packages that a workspace needs too. The list is made once, when a run begins. */
import { existsSync, lstatSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Executor } from '../../machine/ports.ts';
import { digestOf } from '../../state/model/common/digest.ts';
import { codeOf, invalid } from '../../state/model/common/errors.ts';
import type { Config } from '../../state/model/config/config.ts';
import { type Context, repositoryPath } from '../git/context.ts';
import { foldersOf, isWithin } from '../git/plumbing/disk.ts';
import { CACHE_MARKERS, isDependencyName, isLinkedWorktree, onlyIgnored } from '../git/plumbing/untracked.ts';
import { liesIn } from '../paths.ts';
import { entriesUnder } from './copy.ts';
import { installStamp, isPackageFolder, VENV } from './ecosystems.ts';
import { isVirtualenv, managedVirtualenv, type SharedPython, sharedPython } from './python.ts';

const MB = 1_000_000;
export const LIMITS = { bytesEach: 50 * MB, filesEach: 10_000, bytesInAll: 500 * MB };

const INCLUDE_FILE = '.worktreeinclude';
/** Files that mark a build folder. Such a folder refers to the user's sources by absolute path, so it is not copied. */
const BUILD_MARKERS = [...CACHE_MARKERS, 'CMakeCache.txt', 'meson-info'];

/** A file or folder to copy or link into a workspace. `path` is relative to the top of the checkout. */
export interface Provision {
  path: string;
  how: 'copy' | 'link';
  /** Changes whenever the user's file or folder does. */
  stamp: string;
}

export interface PackageFolder {
  /** Relative to the top of the checkout. Null for a virtualenv outside it. */
  path: string | null;
  source: string;
  stamp: string;
}

export interface Inventory {
  files: Provision[];
  packages: PackageFolder[];
  python: SharedPython | null;
  /** Ignored files and folders over the limits. */
  tooLarge: string[];
  /** Package folders that are not copied because `worktree.setup` is set. */
  withheld: string[];
  /** Package folders that would not work in a box, which installs its own instead. */
  notCopied?: string[];
}

export const NOTHING_TO_GIVE: Inventory = { files: [], packages: [], python: null, tooLarge: [], withheld: [] };

/** `exec` runs in the user's checkout, and is used only to ask their tools where things are. */
export async function takeInventory(
  context: Context,
  config: Config['worktree'],
  exec: Executor,
  signal: AbortSignal,
): Promise<Inventory> {
  const { top, ownPaths } = context;
  const exists = (path: string): boolean => existsSync(join(top, path)) && !isWithin(path, ownPaths);
  const named = (how: 'copy' | 'link'): string[] => config[how].map((path) => configuredPath(context, how, path));
  const [{ ignored, untracked }, included] = await Promise.all([listOutsideGit(context), listIncluded(context)]);
  const [links, copies] = [named('link').filter(exists), [...named('copy'), ...included].filter(exists)];

  // Package folders are always copied. Through a link, imports could reach the user's sources and an install would
  // change their packages.
  const isPackages = (path: string): boolean => isPackageFolder(top, path);
  const asked = [...links, ...copies].filter(isPackages);
  const found = [
    ...ignored,
    ...untracked.filter((path) => isVirtualenv(join(top, path)) || isDependencyName(path.split('/').at(-1) ?? '')),
  ];
  const installed = found.filter((path) => exists(path) && isPackages(path) && !asked.includes(path));
  const active = activeVirtualenv();
  const isWithheld = (path: string): boolean =>
    config.setup !== undefined &&
    (config.setup.trim() === '' ? realpathSync(join(top, path)) !== active : setsUp(config.setup, path));
  const packages = [...new Set([...asked, ...installed.filter((path) => !isWithheld(path))])].map((path) =>
    packageFolder(path, join(top, path)),
  );

  const venvs = [...asked, ...installed].map((path) => realpathSync(join(top, path))).filter(isVirtualenv);
  const outside = active ?? (venvs.length === 0 ? await managedVirtualenv(exec, signal) : null);
  if (outside && !venvs.includes(realpathSync(outside))) packages.push(packageFolder(null, outside));
  const isUsers = (path: string): boolean => existsSync(path) && path !== '' && liesIn(top, realpathSync(path));
  const python = outside || venvs.length > 0 ? null : await sharedPython(exec, isUsers, signal);

  const chosen = new Set([...links, ...copies, ...installed]);
  const small = withinLimits(
    top,
    ignored.filter((path) => exists(path) && !isWithin(path, chosen) && !isRebuilt(top, path)),
  );
  const provisions = (paths: string[], how: Provision['how']): Provision[] =>
    paths
      .filter((path) => !isPackages(path))
      .map((path) => ({ path, how, stamp: how === 'link' ? '' : stampOfCopy(top, path) }));
  return {
    files: [...small.fitting, ...provisions(copies, 'copy'), ...provisions(links, 'link')],
    packages,
    python,
    tooLarge: small.tooLarge,
    withheld: installed.filter(isWithheld),
  };
}

/**
 * Narrows the inventory to what works in a box. A virtualenv never does, since it points at this machine's Python.
 * Other packages work only in a container that mounts the workspace from a Linux host.
 */
export function inventoryFor({ remote }: Executor, inventory: Inventory): Inventory {
  if (!remote) return inventory;
  const worksInBox = ({ source }: PackageFolder): boolean =>
    remote.sharesFiles && process.platform === 'linux' && !isVirtualenv(source);
  const notCopied = inventory.packages.flatMap((folder) =>
    worksInBox(folder) ? [] : isVirtualenv(folder.source) ? VENV : (folder.path ?? []),
  );
  const files = inventory.files.filter(({ how }) => how === 'copy');
  return { ...inventory, files, python: null, packages: inventory.packages.filter(worksInBox), notCopied };
}

function activeVirtualenv(): string | null {
  const dir = process.env.VIRTUAL_ENV;
  return dir && isVirtualenv(dir) ? realpathSync(dir) : null;
}

function packageFolder(path: string | null, source: string): PackageFolder {
  return { path, source, stamp: installStamp(source) };
}

/** Whether the set-up command creates this package folder itself: it names the folder, or starts by deleting it. */
function setsUp(command: string, path: string): boolean {
  if (path === 'node_modules' && /^npm ci\b/.test(command)) return true;
  const name = path.split('/').at(-1)?.replace(/^\./, '');
  return command
    .split(/[\s;&|'"()]+/)
    .some((word) => word.replace(/\/$/, '').split('/').at(-1)?.replace(/^\./, '') === name);
}

/** Lists ignored and untracked paths. A folder that is ignored or untracked as a whole is one entry. */
async function listOutsideGit({ git, top }: Context): Promise<{ ignored: string[]; untracked: string[] }> {
  const flags = [
    '--porcelain',
    '-z',
    '--no-renames',
    '--untracked-files=normal',
    '--ignored=matching',
    '--ignore-submodules=all',
  ];
  const records = await git.records(['status', ...flags]);
  // A virtualenv or cache often has its own `.gitignore`, so git lists its contents instead of the folder.
  const ignoresItself = (folder: string): boolean =>
    folder !== '.' &&
    existsSync(join(top, folder, '.gitignore')) &&
    BUILD_MARKERS.some((name) => existsSync(join(top, folder, name)));
  const listed = (code: string): string[] => {
    const paths = records.flatMap((record) => (record.startsWith(code) ? record.slice(3).replace(/\/$/, '') : []));
    return [...new Set(paths.map((path) => (ignoresItself(dirname(path)) ? dirname(path) : path)))];
  };
  const untracked = listed('??');
  // Git lists only the outermost untracked folder, and a package folder may be directly inside it.
  const inside = untracked.flatMap((path) =>
    lstatSync(join(top, path), { throwIfNoEntry: false })?.isDirectory() && !isPackageFolder(top, path)
      ? readdirSync(join(top, path)).map((name) => `${path}/${name}`)
      : [],
  );
  return { ignored: listed('!!'), untracked: [...untracked, ...inside] };
}

/** Whether the path is a cache, a build folder or another checkout, which a workspace rebuilds or does not need. */
function isRebuilt(top: string, path: string): boolean {
  const dir = join(top, path);
  if (
    [path, ...foldersOf(path)].some(
      (part) => isDependencyName(part.split('/').at(-1) ?? '') && !part.endsWith('.egg-info'),
    )
  )
    return true;
  if (!statSync(dir).isDirectory()) return false;
  if (BUILD_MARKERS.some((name) => existsSync(join(dir, name)))) return true;
  return isLinkedWorktree(dir) || namesIn(dir).some((name) => isLinkedWorktree(join(dir, name)));
}

function namesIn(dir: string): string[] {
  try {
    return readdirSync(dir);
  } catch {
    return [];
  }
}

/** Splits paths by whether they fit the size limits, taking the smallest first. */
function withinLimits(top: string, paths: readonly string[]): { fitting: Provision[]; tooLarge: string[] } {
  const measured = paths
    .map((path) => ({ path, ...measure(join(top, path), LIMITS) }))
    .toSorted((a, b) => a.bytes - b.bytes);
  let total = 0;
  const fitting: Provision[] = [];
  const tooLarge: string[] = [];
  for (const { path, bytes, stamp } of measured) {
    total += bytes;
    if (stamp === null) continue;
    if (bytes <= LIMITS.bytesEach && total <= LIMITS.bytesInAll) fitting.push({ path, how: 'copy', stamp });
    else tooLarge.push(path);
  }
  return { fitting, tooLarge: tooLarge.sort() };
}

export function copyOf(top: string, path: string): Provision {
  return { path, how: 'copy', stamp: stampOfCopy(top, path) };
}

function stampOfCopy(top: string, path: string): string {
  return (
    measure(join(top, path), { bytesEach: Number.POSITIVE_INFINITY, filesEach: Number.POSITIVE_INFINITY }).stamp ?? ''
  );
}

/** Measures a file or folder, stopping at the limits. The stamp is null for what cannot be copied, such as a socket. */
function measure(path: string, limits: Omit<typeof LIMITS, 'bytesInAll'>): { bytes: number; stamp: string | null } {
  try {
    const entry = statSync(path);
    if (!entry.isDirectory())
      return {
        bytes: entry.isFile() ? entry.size : 0,
        stamp: entry.isFile() ? `${entry.size} ${entry.ctimeMs}` : null,
      };
    const stamps: string[] = [];
    let bytes = 0;
    for (const [name] of entriesUnder(path)) {
      const { size, ctimeMs } = lstatSync(join(path, name));
      bytes += size;
      stamps.push(`${name} ${ctimeMs}`);
      if (bytes > limits.bytesEach || stamps.length > limits.filesEach)
        return { bytes: Number.POSITIVE_INFINITY, stamp: '' };
    }
    return { bytes, stamp: digestOf(stamps.join('\n')) };
  } catch (error) {
    if (codeOf(error) === undefined) throw error;
    return { bytes: 0, stamp: null };
  }
}

function configuredPath({ prefix }: Context, key: string, path: string): string {
  const resolved = repositoryPath(prefix, path)?.replace(/\/$/, '');
  if (resolved && resolved !== '.' && !resolved.split('/').includes('.git')) return resolved;
  throw invalid(`worktree.${key} names "${path}". Name a file or folder inside the repository instead.`);
}

async function listIncluded({ git, top, prefix }: Context): Promise<string[]> {
  if (![join(top, INCLUDE_FILE), join(top, prefix, INCLUDE_FILE)].some((file) => existsSync(file))) return [];
  const args = ['ls-files', '-z', '--others', '--ignored', `--exclude-per-directory=${INCLUDE_FILE}`];
  const files = (await git.records(args)).filter((path) => !path.endsWith('/'));
  const packagesAbove = (path: string): string | undefined =>
    foldersOf(path).find((folder) => isPackageFolder(top, folder));
  return [...new Set((await onlyIgnored(git, files)).map((path) => packagesAbove(path) ?? path))];
}
