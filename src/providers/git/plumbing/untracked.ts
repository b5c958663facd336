import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import picomatch from 'picomatch';
import { isReadable, isWithin, readLine } from './disk.ts';
import { Git, nulTerminated } from './git.ts';

/** Folders that tools generate. While untracked, they are never part of a change, even if nothing ignores them. */
const DEPENDENCY_FOLDERS = [
  'node_modules',
  'bower_components',
  '.pnpm-store',
  '.next',
  '.nuxt',
  '.svelte-kit',
  '.turbo',
  '.parcel-cache',
  '.nyc_output',
  '.venv',
  '__pycache__',
  '*.egg-info',
  '.pytest_cache',
  '.mypy_cache',
  '.ruff_cache',
  '.hypothesis',
  '.tox',
  '.nox',
  '.gradle',
  '.terraform',
  '.DS_Store',
];

/** A folder with one of these is a cache (Cargo's `target`) or a Python environment, whatever its name. */
export const CACHE_MARKERS = ['CACHEDIR.TAG', 'pyvenv.cfg'];

/** Where Claude Code keeps the worktrees of its own sub-agents. */
const AGENT_WORKTREES = '**/.claude/worktrees';

export const isDependencyName: (name: string) => boolean = picomatch(DEPENDENCY_FOLDERS, { dot: true });

/**
 * The files that are neither in the index nor ignored, less dependencies, caches and worktrees. A nested repository,
 * such as a scaffolder makes, counts as a plain folder. Only one that `.gitmodules` lists is one path, as git has it.
 */
export async function listUntracked(git: Git, excluded: readonly string[] = []): Promise<string[]> {
  const patterns = [...DEPENDENCY_FOLDERS, AGENT_WORKTREES, ...excluded].map((pattern) => `--exclude=${pattern}`);
  const listed = await git.records(['ls-files', '-z', '--others', '--exclude-standard', ...patterns]);
  const markers = listed.filter((path) => CACHE_MARKERS.includes(posix.basename(path)));
  const caches = new Set(markers.map((path) => posix.dirname(path)));
  const paths = listed.filter((path) => !isWithin(path, caches) && isReadable(join(git.cwd, path)));
  const nested = paths.filter((path) => path.endsWith('/')).map((folder) => listNested(git, folder, excluded));
  return [...paths.filter((path) => !path.endsWith('/')), ...(await Promise.all(nested)).flat()];
}

async function listNested(outer: Git, folder: string, excluded: readonly string[]): Promise<string[]> {
  const top = join(outer.cwd, folder);
  if (isLinkedWorktree(top)) return [];
  const git = Git.at(top, join(top, '.git'));
  const path = folder.slice(0, -1);
  if ((await listSubmodules(outer)).includes(path) && (await git.ask(['rev-parse', '--verify', '-q', 'HEAD'])))
    return [path];
  const inner = await listUntracked(git.onIndex(join(top, '.cloop-no-index')), excluded);
  const paths = inner.map((name) => folder + name);
  const ignored = new Set(await onlyIgnored(outer, paths));
  return paths.filter((name) => !ignored.has(name));
}

export function isLinkedWorktree(dir: string): boolean {
  return /^gitdir: .*\/worktrees\/[^/]+$/.test(readLine(join(dir, '.git')) ?? '');
}

/** The paths that the `.gitmodules` of a checkout lists. */
export async function listSubmodules(git: Git): Promise<string[]> {
  const file = join(git.cwd, '.gitmodules');
  if (!existsSync(file)) return [];
  const listing = await git.ask(['config', '-z', '--file', file, '--get-regexp', '^submodule\\..*\\.path$']);
  const paths = [...(listing ?? '').matchAll(/\n([^\0]+)\0/g)].map(([, path = '']) => posix.join(path, '.'));
  return paths.filter((path) => !/^(\/|\.\.?(\/|$))/.test(path));
}

export function isIgnoreFile(path: string): boolean {
  return posix.basename(path) === '.gitignore';
}

export async function onlyIgnored(git: Git, paths: readonly string[]): Promise<string[]> {
  // This command refuses literal paths, and would read a leading colon as magic.
  const options = { input: nulTerminated(paths.map((path) => `./${path}`)), env: { GIT_LITERAL_PATHSPECS: undefined } };
  const ignored = await git.ask(['check-ignore', '-z', '--no-index', '--stdin'], options);
  return (ignored?.split('\0').slice(0, -1) ?? []).map((path) => path.slice('./'.length));
}

/** What git ignores here. A folder that is ignored whole is one path, ending in a slash. */
export function listIgnored(git: Git): Promise<string[]> {
  return git.records(['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']);
}
