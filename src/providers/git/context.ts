import { mkdirSync, realpathSync } from 'node:fs';
import { join, posix, relative } from 'node:path';
import pLimit, { type LimitFunction } from 'p-limit';
import type { Executor } from '../../machine/ports.ts';
import type { Env } from '../../state/model/common/values.ts';
import type { Place } from '../executors/local.ts';
import { Cache } from './plumbing/cache.ts';
import { Git } from './plumbing/git.ts';
import { type Location, locate } from './plumbing/location.ts';
import { CLOOP_IDENTITY, Refs } from './plumbing/refs.ts';
import { Trees } from './plumbing/trees.ts';

/** The parts of the user's git config that cloop uses. */
export interface Settings {
  autocrlf: boolean;
  sparse: boolean;
  signs: boolean;
  hooksPath: string | null;
  /** Newer versions of git also take hooks from `hook.*`. */
  configuredHooks: boolean;
}

/** How the user is told of things. */
export interface Logger {
  inform(message: string): void;
  warn(message: string): void;
}

/** What every part of the provider shares. */
export interface Context extends Location, Logger {
  home: string;
  executorAt(place: Place): Executor;
  /** Runs in the user's checkout. */
  git: Git;
  trees: Trees;
  refs: Refs;
  /** Serialises what moves branches or adds and removes worktrees. */
  queue: LimitFunction;
  /** cloop's own folders, which are never part of a change. */
  ownPaths: ReadonlySet<string>;
  settings(): Promise<Settings>;
  /** Fills in whatever git lacks to commit in the user's name. */
  identity(): Promise<Env>;
}

export async function openContext(
  root: string,
  homePath: string,
  executorAt: Context['executorAt'],
  { inform = () => {}, warn = () => {} }: Partial<Logger> = {},
): Promise<Context> {
  mkdirSync(homePath, { recursive: true, mode: 0o700 });
  const home = realpathSync(homePath);
  const location = await locate(root, home);
  const git = Git.at(location.top, location.gitDir);
  const trees = new Trees(git, join(home, 'tmp'), location.objectFormat);
  return {
    ...location,
    home,
    executorAt,
    inform,
    warn,
    git,
    trees,
    refs: new Refs(git, trees),
    queue: pLimit(1),
    ownPaths: new Set([`${location.prefix}.cloop`, relative(location.top, home)]),
    settings: once(() => readSettings(git)),
    identity: once(() => missingIdentity(git)),
  };
}

/** Converts repository paths to project paths, which is how the ports name files. */
export function projectPaths({ prefix }: Location, paths: readonly string[]): string[] {
  return paths.map((path) => projectPath(prefix, path));
}

export function projectPath(prefix: string, path: string): string {
  return prefix === '' ? path : posix.relative(`/${prefix}`, `/${path}`);
}

/** Converts a project path to a repository path. Null if it leads out of the repository. */
export function repositoryPath(prefix: string, path: string): string | null {
  const joined = posix.join(prefix, path);
  return posix.isAbsolute(path) || joined === '..' || joined.startsWith('../') ? null : joined;
}

export async function missingIdentity(git: Git): Promise<Env> {
  const [author, committer] = await Promise.all(
    (['AUTHOR', 'COMMITTER'] as const).map(async (role) =>
      (await git.ask(['var', `GIT_${role}_IDENT`])) ? {} : CLOOP_IDENTITY[role],
    ),
  );
  return { ...author, ...committer };
}

export async function readSettings(git: Git): Promise<Settings> {
  const pattern = '^(core\\.(autocrlf|hookspath|sparsecheckout)|commit\\.gpgsign|hook\\..*)$';
  const listing = await git.ask(['config', '-z', '--show-scope', '--get-regexp', pattern]);
  const values = new Map<string, string>();
  for (const [, scope, key = '', value = 'true'] of listing?.matchAll(/([^\0]+)\0([^\0\n]+)(?:\n([^\0]*))?\0/g) ?? []) {
    const isOurOverride = scope === 'command' && value === '/dev/null';
    if (!isOurOverride) values.set(key, value);
  }
  const isOn = (key: string): boolean => !/^(false|no|off|0|)$/i.test(values.get(key) ?? '');
  return {
    autocrlf: isOn('core.autocrlf'),
    sparse: isOn('core.sparsecheckout'),
    signs: isOn('commit.gpgsign'),
    hooksPath: values.get('core.hookspath') ?? null,
    configuredHooks: [...values.keys()].some((key) => key.startsWith('hook.')),
  };
}

export function once<T>(compute: () => Promise<T>): () => Promise<T> {
  const cache = new Cache<T>(1);
  return () => cache.get('', compute);
}
