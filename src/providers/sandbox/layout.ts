/** What a confined program may do where. Both systems' tools are given the same rules. */
import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { expandHome, isLink, liesIn, secretFolders } from '../paths.ts';

/** Without these, installing a dependency or building Go would fail. */
const CACHES = [
  ...['.cache', '.npm', '.bun/install/cache', '.yarn/berry', '.local/share/pnpm/store', 'Library/pnpm/store'],
  ...['.cargo/registry', '.cargo/git', 'go/pkg', '.m2/repository', '.gradle/caches', 'Library/Caches'],
];
/** Through these, a program could have another do what it may not, or hand it a key. */
const SERVICES = ['bus', 'docker.sock', 'gcr', 'gnupg', 'keyring', 'podman', 'systemd'];

export interface Rule {
  /** Real and existing. */
  path: string;
  access: 'write' | 'read' | 'none';
}

export interface Places {
  /** cloop's own home, which holds keys and the recovery copy of the project's state. */
  home: string;
  /** What a workspace refers to: the user's checkout, its git directory and the worktrees. */
  readable: readonly string[];
  /** The user's additions, from the project's root. */
  writable: readonly string[];
  root: string;
}

/** The exceptions to "read everything, write nothing". A later rule overrides an earlier one. */
export function rulesFor(places: Places, workspace: string, granted: readonly string[]): Rule[] {
  const rules = (access: Rule['access'], paths: readonly string[]): Rule[] =>
    paths.filter((path) => existsSync(path)).map((path) => ({ path: realpathSync.native(path), access }));
  // A worker could turn a path in its workspace into a symlink, and so aim the rule for it anywhere.
  const added = places.writable
    .map((path) => resolve(places.root, expandHome(path)))
    .filter((path) => !leadsThrough(workspace, path));
  const controls = ['.git', '.cloop'].map((name) => join(workspace, name)).filter((path) => !isLink(path));
  const secret = rules('none', [...secretFolders(), ...services()]);
  const rest = [
    ...rules('read', places.readable),
    ...rules('write', [...CACHES.map((name) => join(homedir(), name)), ...added, ...granted, workspace]),
    // Git runs hooks and programs that its config names, and it would run them outside the sandbox.
    ...rules('read', controls),
    ...rules('none', [places.home]),
  ].filter(({ path }) => !secret.some((hidden) => liesIn(hidden.path, path)));
  // The sort is stable, so of two rules for one path the later still wins.
  return [...rest, ...secret].sort((a, b) => a.path.length - b.path.length);
}

/** Whatever name the path has for the folder: on macOS, `/tmp/app` is `/private/tmp/app`, and `App` is `app`. */
function leadsThrough(folder: string, path: string): boolean {
  const real = (each: string): string => (existsSync(each) ? realpathSync.native(each) : each);
  if (liesIn(real(folder), real(path))) return true;
  return dirname(path) !== path && leadsThrough(folder, dirname(path));
}

/** A confined program cannot create them in the home folder, which is read-only to it. */
export function makeCaches(): void {
  makeFolders(['.cache', '.npm'].map((name) => join(homedir(), name)));
}

export function makeFolders(folders: readonly string[]): void {
  for (const folder of folders) {
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
    } catch {
      // Then the program could not have written there without the sandbox either.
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
