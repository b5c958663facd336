/** Which paths a confined program may read or write. Linux and macOS get the same rules. */
import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { expandHome, isLink, liesIn, secretFolders } from '../paths.ts';

/** Kept writable, or installing a dependency or building Go would fail. */
const CACHES = [
  ...['.cache', '.npm', '.bun/install/cache', '.yarn/berry', '.local/share/pnpm/store', 'Library/pnpm/store'],
  ...['.cargo/registry', '.cargo/git', 'go/pkg', '.m2/repository', '.gradle/caches', 'Library/Caches'],
];
/** Hidden sockets, through which a program could get a key or have an unconfined service act for it. */
const SERVICES = ['bus', 'docker.sock', 'gcr', 'gnupg', 'keyring', 'podman', 'systemd'];

export interface Rule {
  /** An existing path, with symlinks resolved. */
  path: string;
  access: 'write' | 'read' | 'none';
}

export interface Places {
  /** cloop's own home, which holds keys and the recovery copy of the project's state. */
  home: string;
  /** What a workspace refers to: the user's checkout, its git directory and the worktrees. */
  readable: readonly string[];
  /** Extra writable paths from the user's config, relative to `root`. */
  writable: readonly string[];
  root: string;
}

/** The exceptions to "read everything, write nothing". A later rule overrides an earlier one. */
export function rulesFor(places: Places, workspace: string, granted: readonly string[]): Rule[] {
  const rules = (access: Rule['access'], paths: readonly string[]): Rule[] =>
    paths.filter((path) => existsSync(path)).map((path) => ({ path: realpathSync.native(path), access }));
  // Skip paths through the workspace: a worker could replace one with a symlink, and so make any folder writable.
  const added = places.writable
    .map((path) => resolve(places.root, expandHome(path)))
    .filter((path) => !leadsThrough(workspace, path));
  const controls = ['.git', '.cloop'].map((name) => join(workspace, name)).filter((path) => !isLink(path));
  const secret = rules('none', [...secretFolders(), ...services()]);
  const rest = [
    ...rules('read', places.readable),
    ...rules('write', [...CACHES.map((name) => join(homedir(), name)), ...added, ...granted, workspace]),
    // Read-only, since git would later run hooks and configured programs from there outside the sandbox.
    ...rules('read', controls),
    ...rules('none', [places.home]),
  ].filter(({ path }) => !secret.some((hidden) => liesIn(hidden.path, path)));
  // The sort is stable, so of two rules for one path the later still wins.
  return [...rest, ...secret].sort((a, b) => a.path.length - b.path.length);
}

/**
 * Whether `path` or a parent resolves into `folder`. On macOS, `/tmp/app` is `/private/tmp/app`, and `App` is `app`.
 */
function leadsThrough(folder: string, path: string): boolean {
  const real = (each: string): string => (existsSync(each) ? realpathSync.native(each) : each);
  if (liesIn(real(folder), real(path))) return true;
  return dirname(path) !== path && leadsThrough(folder, dirname(path));
}

/** Creates the main cache folders in advance, since the home folder is read-only in the sandbox. */
export function makeCaches(): void {
  makeFolders(['.cache', '.npm'].map((name) => join(homedir(), name)));
}

export function makeFolders(folders: readonly string[]): void {
  for (const folder of folders) {
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
    } catch {
      // Ignore the failure: the program could not have written there without the sandbox either.
    }
  }
}

function services(): string[] {
  const { XDG_RUNTIME_DIR: runtime, SSH_AUTH_SOCK: agent } = process.env;
  return [
    '/var/run/docker.sock',
    ...(agent ? [agent] : []),
    ...(runtime ? SERVICES.map((name) => join(runtime, name)) : []),
  ];
}
