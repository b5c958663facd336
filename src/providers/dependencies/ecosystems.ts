/** Where each package manager puts its packages, and how it installs what a lock file says. */
import { createHash } from 'node:crypto';
import { existsSync, opendirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as z from 'zod';
import { digestOf } from '../../state/model/common/digest.ts';
import { isVirtualenv, sitePackages } from './python.ts';

export const VENV = '.venv';

interface Ecosystem {
  /** The folder that it installs into. Unset if its packages go into a cache that all checkouts share. */
  folder?: string;
  /** The install command for each lock file. The first file that exists wins. */
  commands: Record<string, string>;
  /** The install command for each manifest, for a project with no lock file. */
  unlocked?: Record<string, string>;
}

/** Prefers `uv pip`, since a virtualenv that uv made has no pip. */
function pipInstall(what: string): string {
  const venv = `"\${VIRTUAL_ENV:-${VENV}}"`;
  const pip = `$(command -v uv >/dev/null && echo uv || echo ${venv}/bin/python -m) pip`;
  return `{ test -d ${venv} || python3 -m venv ${venv}; } && ${pip} install ${what}`;
}

const ECOSYSTEMS: Ecosystem[] = [
  {
    folder: 'node_modules',
    commands: {
      'pnpm-lock.yaml': 'pnpm install --frozen-lockfile',
      'yarn.lock': 'yarn install --frozen-lockfile',
      'bun.lock': 'bun install --frozen-lockfile',
      'bun.lockb': 'bun install --frozen-lockfile',
      'package-lock.json': 'npm ci',
      'npm-shrinkwrap.json': 'npm ci',
    },
    unlocked: { 'package.json': 'npm install --no-package-lock' },
  },
  {
    folder: VENV,
    commands: { 'uv.lock': 'uv sync --frozen', 'poetry.lock': 'poetry install', 'Pipfile.lock': 'pipenv sync --dev' },
    unlocked: {
      'requirements.txt': pipInstall("$(printf -- '-r %s ' requirements*.txt)"),
      'pyproject.toml': pipInstall("-e '.[dev,test,tests]'"),
    },
  },
  { folder: 'vendor', commands: { 'composer.lock': 'composer install' } },
  { commands: { 'Gemfile.lock': 'bundle install' } },
  { commands: { 'Cargo.lock': 'cargo fetch' } },
  { commands: { 'go.sum': 'go mod download' } },
];

const LOCK_FILES = ECOSYSTEMS.flatMap(({ commands }) => Object.keys(commands));
const PACKAGE_FOLDER =
  /(^|\/)(node_modules|\.venv|bower_components|vendor|vendor\/bundle|deps|Pods|\.yarn(\/(cache|unplugged))?)$/;
/** npm, Yarn, pnpm and Composer each rewrite one of these with every install. */
const INSTALL_MARKERS = [
  '.package-lock.json',
  '.yarn-integrity',
  '.yarn-state.yml',
  '.modules.yaml',
  'composer/installed.json',
];

const DEPENDENCY_LISTS: Record<string, RegExp> = {
  'package.json': /"\w*[dD]ependencies"\s*:\s*\{[^}]*\}/g,
  'pyproject.toml': /^(dependencies|dev|tests?)\s*=\s*\[[\s\S]*?\]\s*$/gm,
};

/** A package manager may write the lock file this long after the packages. */
const SAME_INSTALL_MS = 60_000;

const manifestSchema = z.object({ version: z.string().optional() });
const npmLockSchema = z.object({
  packages: z.record(
    z.string(),
    manifestSchema.extend({ optional: z.boolean().optional(), devOptional: z.boolean().optional() }),
  ),
});

/** One install command to run. Paths are relative to the top of a checkout. */
export interface Installer {
  command: string;
  cwd: string;
  lock: string;
  folder: string | null;
  /** True if `lock` is really a manifest. Then only a change to its list of dependencies triggers an install. */
  unlocked: boolean;
}

export function isLockFile(path: string): boolean {
  return LOCK_FILES.includes(basename(path));
}

/** Whether an untracked or ignored path is a readable folder of installed packages. */
export function isPackageFolder(top: string, path: string): boolean {
  const dir = join(top, path);
  return (PACKAGE_FOLDER.test(path) || isVirtualenv(dir)) && canList(dir);
}

function canList(dir: string): boolean {
  try {
    opendirSync(dir).closeSync();
    return true;
  } catch {
    return false;
  }
}

/**
 * One installer for each ecosystem, from the first of `folders` that has its lock file or, failing that, its manifest.
 * A monorepo keeps the lock file above its projects.
 */
export function installersFor(top: string, folders: readonly string[]): Installer[] {
  return ECOSYSTEMS.flatMap(({ folder, commands, unlocked = {} }) => {
    const installers = (table: Record<string, string>): Installer[] =>
      folders.flatMap((cwd) =>
        Object.entries(table).map(([name, command]) => ({
          command,
          cwd,
          lock: join(cwd, name),
          folder: folder ? join(cwd, folder) : null,
          unlocked: table === unlocked,
        })),
      );
    return [...installers(commands), ...installers(unlocked)].find(({ lock }) => existsSync(join(top, lock))) ?? [];
  });
}

/** A hash of those `paths` that exist. It ignores line endings, which can differ between checkouts. */
export function fingerprint(top: string, paths: readonly string[]): string {
  const hash = createHash('sha256');
  for (const path of paths.filter((each) => existsSync(join(top, each))))
    hash.update(path).update(readFileSync(join(top, path), 'latin1').replaceAll('\r\n', '\n'));
  return hash.digest('hex');
}

/** A hash of what a lock file or manifest asks to have installed, including the patches that an install applies. */
export function lockFingerprint(top: string, lock: string): string {
  const dir = join(top, dirname(lock));
  const named = (folder: string, name: RegExp): string[] =>
    statSync(join(dir, folder), { throwIfNoEntry: false })?.isDirectory()
      ? readdirSync(join(dir, folder)).flatMap((each) => (name.test(each) ? join(dirname(lock), folder, each) : []))
      : [];
  if (basename(lock) === 'requirements.txt') return fingerprint(top, named('.', /^requirements.*\.txt$/));
  const lists = DEPENDENCY_LISTS[basename(lock)];
  if (!lists) return fingerprint(top, [lock, ...named('patches', /\.patch$/)]);
  const text = existsSync(join(top, lock)) ? readFileSync(join(top, lock), 'utf8') : '';
  return digestOf((text.match(lists) ?? []).join().replace(/\s/g, ''));
}

/** The files in `folders` whose change makes the set-up command run again. */
export function lockFilesIn(folders: readonly string[]): string[] {
  return folders.flatMap((folder) => [...LOCK_FILES, 'requirements.txt'].map((name) => join(folder, name)));
}

/** The paths under `folders` at which packages may be installed. */
export function packageFoldersIn(folders: readonly string[]): string[] {
  return folders.flatMap((dir) => ECOSYSTEMS.flatMap(({ folder }) => (folder ? join(dir, folder) : [])));
}

/** A stamp that changes with each install into `dir`, but not with the caches that tools keep there. */
export function installStamp(dir: string): string {
  const packageDirs = isVirtualenv(dir) ? sitePackages(dir) : [dir];
  const names = packageDirs
    .flatMap((packageDir) => readdirSync(packageDir))
    .filter((name) => !/^(\.|__pycache__$)/.test(name));
  return digestOf(JSON.stringify([dir, names, INSTALL_MARKERS.map((name) => modifiedAt(join(dir, name)))]));
}

/** When something was last installed into the folder. 0 if it is missing. */
function installedAt(dir: string): number {
  if (isVirtualenv(dir)) return Math.max(0, ...sitePackages(dir).map(modifiedAt));
  return Math.max(...INSTALL_MARKERS.map((name) => modifiedAt(join(dir, name)))) || modifiedAt(dir);
}

/** Whether a lock file asks for more than is installed in `folder`. Exact for npm; otherwise judged by file times. */
export function isAheadOfInstall(lock: string, folder: string): boolean {
  const locked = npmLockSchema.safeParse(lock.endsWith('.json') ? readJson(lock) : null).data?.packages;
  if (!locked) return modifiedAt(lock) > installedAt(folder) + SAME_INSTALL_MS;
  return Object.entries(locked).some(([path, { version, optional, devOptional }]) => {
    if (!path.includes('node_modules/') || optional || devOptional) return false;
    const dir = join(dirname(lock), path);
    const installed = manifestSchema.safeParse(readJson(join(dir, 'package.json'))).data?.version;
    return !existsSync(dir) || (version !== undefined && (installed ?? version) !== version);
  });
}

function readJson(file: string): unknown {
  try {
    return JSON.parse(readFileSync(file, 'utf8'));
  } catch {
    return null;
  }
}

export function modifiedAt(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}
