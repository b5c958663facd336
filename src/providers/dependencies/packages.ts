/** With no lock file there is no exact way to install a JavaScript project's packages, so a worktree gets the user's. */
import { constants, existsSync, lstatSync, readdirSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { cp, rename, rm, symlink } from 'node:fs/promises';
import { dirname, join, relative, resolve } from 'node:path';
import { digestOf } from '../../state/model/digest.ts';
import { failed, messageOf } from '../../state/model/errors.ts';

export const PACKAGES = 'node_modules';
/** npm, Yarn and pnpm each rewrite one of these with every install. */
const RECEIPTS = ['.package-lock.json', '.yarn-integrity', '.modules.yaml'];

export interface PackageCopy {
  /** The tops of the user's checkout and of the worktree. */
  from: string;
  to: string;
  /** Below both, the one that holds the packages. */
  folder: string;
  /** The copy is made here, so that it arrives whole. */
  drafts: string;
}

/** It changes with an install into `dir`, and not with the caches that tools keep there. Null if nothing is installed. */
export function packagesStamp(dir: string): string | null {
  const packages = join(dir, PACKAGES);
  if (!statSync(packages, { throwIfNoEntry: false })?.isDirectory()) return null;
  const names = readdirSync(packages).filter((name) => !name.startsWith('.'));
  const times = RECEIPTS.map((name) => statSync(join(packages, name), { throwIfNoEntry: false })?.mtimeMs);
  return digestOf(JSON.stringify([names, times]));
}

/** A copy and not a link, since a worker may install more. */
export async function copyPackages({ from, to, folder, drafts }: PackageCopy, signal: AbortSignal): Promise<void> {
  const source = realpathSync(join(from, folder, PACKAGES));
  const [draft, target] = [join(drafts, PACKAGES), join(to, folder, PACKAGES)];
  const links: string[] = [];
  const filter = (path: string): boolean => {
    signal.throwIfAborted();
    const entry = lstatSync(path);
    if (entry.isSymbolicLink()) links.push(path);
    return entry.isFile() || entry.isDirectory();
  };
  // A link into the user's checkout would have the checks test their files instead of the task's.
  const inWorktree = (path: string): string => moved(path, source, target) ?? moved(path, from, to) ?? path;
  try {
    await rm(draft, { recursive: true, force: true });
    await cp(source, draft, { recursive: true, filter, mode: constants.COPYFILE_FICLONE });
    for (const link of links) await symlink(inWorktree(destinationOf(link)), join(draft, relative(source, link)));
    await rm(target, { recursive: true, force: true });
    await rename(draft, target);
  } catch (error) {
    signal.throwIfAborted();
    throw failed(
      `Could not copy ${source} into a worktree: ${messageOf(error)}\nSet worktree.setup in .cloop/config.yaml to a command that installs the packages, or to "" for none.`,
    );
  }
}

function destinationOf(link: string): string {
  return existsSync(link) ? realpathSync(link) : resolve(dirname(link), readlinkSync(link));
}

/** Where `path` would be if the folder `from` were at `to`. Null if it lies outside. */
function moved(path: string, from: string, to: string): string | null {
  return `${path}/`.startsWith(`${from}/`) ? to + path.slice(from.length) : null;
}
