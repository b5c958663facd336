import { join, posix } from 'node:path';
import { isReadable, isWithin } from './disk.ts';
import { Git, nulTerminated } from './git.ts';

/** Folders that tools fill and refill. Untracked, they are nobody's work, whether or not anything ignores them. */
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
const CACHE_MARKERS = new Set(['CACHEDIR.TAG', 'pyvenv.cfg']);

/**
 * The files that are neither in the index nor ignored, less dependencies and caches. A nested repository is one path,
 * as git has it; one with no commit to point at, such as `cargo new` leaves, counts as a plain folder.
 */
export async function listUntracked(git: Git, excluded: readonly string[] = []): Promise<string[]> {
  const patterns = [...DEPENDENCY_FOLDERS, ...excluded].map((pattern) => `--exclude=${pattern}`);
  const listed = await git.records(['ls-files', '-z', '--others', '--exclude-standard', ...patterns]);
  const markers = listed.filter((path) => CACHE_MARKERS.has(posix.basename(path)));
  const caches = new Set(markers.map((path) => posix.dirname(path)));
  const paths = listed.filter((path) => !isWithin(path, caches) && isReadable(join(git.cwd, path)));
  const nested = paths.filter((path) => path.endsWith('/')).map((folder) => listNested(git, folder, excluded));
  return [...paths.filter((path) => !path.endsWith('/')), ...(await Promise.all(nested)).flat()];
}

async function listNested(outer: Git, folder: string, excluded: readonly string[]): Promise<string[]> {
  const top = join(outer.cwd, folder);
  const git = Git.at(top, join(top, '.git'));
  if (await git.ask(['rev-parse', '--verify', '-q', 'HEAD'])) return [folder.slice(0, -1)];
  const inner = await listUntracked(git.onIndex(join(top, '.git', 'no-index')), excluded);
  const paths = inner.map((path) => folder + path);
  const ignored = new Set(await onlyIgnored(outer, paths));
  return paths.filter((path) => !ignored.has(path));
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
