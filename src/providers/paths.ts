import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';

/**
 * The one door for a path that came from a model or a client. Gives its real location, with symlinks resolved, or
 * null if that lies outside `root`. The path need not exist.
 */
export function pathInside(root: string, path: string): string | null {
  if (path.includes('\0')) return null;
  const real = realLocation(resolve(root, path));
  const route = relative(realLocation(root), real);
  return route === '..' || route.startsWith(`..${sep}`) || isAbsolute(route) ? null : real;
}

function realLocation(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(realLocation(dirname(path)), basename(path));
}
