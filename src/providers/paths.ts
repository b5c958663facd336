/** Guards against unsafe paths. Every path that comes from a model or a client must pass through here. */
import { lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { codeOf } from '../state/model/common/errors.ts';

const SECRET_FOLDERS = [
  '.ssh',
  '.gnupg',
  '.aws',
  '.password-store',
  '.local/share/keyrings',
  '.local/share/kwalletd',
  'Library/Keychains',
];
/** Excludes most of /usr and all of /var, where containers and servers keep their projects. */
const SYSTEM_FOLDERS = [
  ...['/bin', '/boot', '/etc', '/lib', '/lib64', '/proc', '/sbin', '/sys'],
  ...['/usr/bin', '/usr/lib', '/usr/sbin', '/usr/local/bin', '/Library', '/System'],
];
/** Writing in these folders could change what git or cloop does. */
const CONTROL_FOLDERS = ['.git', '.cloop'];
const MOST_LINKS = 40;

/** A resolved path, or the reason for refusing it, worded to follow the path in a message. */
export type Guarded = { path: string } | { refused: string };

export function secretFolders(): string[] {
  return SECRET_FOLDERS.map((name) => join(homedir(), name));
}

/**
 * Returns a function that resolves a path, which need not exist, and refuses it if it is outside `root` or off limits.
 */
export function pathGuard(root: string, system: readonly string[] = SYSTEM_FOLDERS): (path: string) => Guarded {
  const top = realLocation(resolve(root));
  const [secret, reserved] = [offLimits(secretFolders()), offLimits(system)];
  return (named) => {
    const path = realLocation(resolve(root, expandHome(named)));
    if (path === null || top === null) return { refused: 'cannot be followed to a real location' };
    if (!liesIn(top, path)) return { refused: 'lies outside the workspace' };
    if (secret(path)) return { refused: 'lies in a folder of credentials' };
    return reserved(path) ? { refused: 'lies in a system folder' } : { path };
  };
}

/** The guard for cloop's own agent, which is also kept out of git's folders and cloop's. */
export function agentGuard(root: string): (path: string) => Guarded {
  const guard = pathGuard(root);
  const top = realLocation(resolve(root)) ?? root;
  return (named) => {
    const guarded = guard(named);
    if ('refused' in guarded) return guarded;
    const names = relative(top, guarded.path).toLowerCase().split(sep);
    const control = CONTROL_FOLDERS.find((name) => names.includes(name));
    return control ? { refused: `is part of ${control}, which is off limits` } : guarded;
  };
}

/** Resolves one path. Null if the guard refuses it. */
export function pathInside(root: string, path: string): string | null {
  const guarded = pathGuard(root)(path);
  return 'path' in guarded ? guarded.path : null;
}

export function expandHome(path: string): string {
  return path === '~' || path.startsWith('~/') ? join(homedir(), path.slice(1)) : path;
}

export function liesIn(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** Case is ignored, as many file systems ignore it. */
function offLimits(folders: readonly string[]): (path: string) => boolean {
  const real = folders.map((folder) => (realLocation(folder) ?? folder).toLowerCase());
  return (path) => real.some((folder) => liesIn(folder, path.toLowerCase()));
}

/** Follows a dangling symlink too, since writing to it would create its target. Null for a loop or a malformed path. */
function realLocation(path: string, links = 0): string | null {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (!['ENOENT', 'ENOTDIR'].includes(codeOf(error) ?? '') || links > MOST_LINKS) return null;
  }
  const parent = realLocation(dirname(path), links);
  if (parent === null) return null;
  const entry = join(parent, basename(path));
  return isLink(entry) ? realLocation(resolve(parent, readlinkSync(entry)), links + 1) : entry;
}

export function isLink(path: string): boolean {
  try {
    return lstatSync(path).isSymbolicLink();
  } catch {
    return false;
  }
}
