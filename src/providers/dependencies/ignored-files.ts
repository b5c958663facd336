/** Gives a worktree the files of the user's that git does not carry. */
import {
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readlinkSync,
  realpathSync,
  rmSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import type { Config } from '../../state/model/config.ts';
import { failed, invalid, messageOf } from '../../state/model/errors.ts';
import { type Context, repositoryPath } from '../git/context.ts';
import { entryAt, filesUnder, foldersOf, isWithin } from '../git/plumbing/disk.ts';
import { onlyIgnored } from '../git/plumbing/untracked.ts';

const INCLUDE_FILE = '.worktreeinclude';

export interface Provision {
  path: string;
  how: 'copy' | 'link';
}

/** What a worktree whose files are `tree` is to be given. Nothing that git tracks is ever replaced. */
export async function listProvisions(context: Context, config: Config['worktree'], tree: string): Promise<Provision[]> {
  const named = (key: 'copy' | 'link'): Provision[] =>
    config[key].map((path) => ({ path: configuredPath(context, key, path), how: key }));
  const included = (await listIncluded(context)).map((path): Provision => ({ path, how: 'copy' }));
  const wanted = [...named('link'), ...named('copy'), ...included].filter(({ path }) =>
    existsSync(join(context.top, path)),
  );
  if (wanted.length === 0) return [];

  const tracked = await context.trees.entries(tree);
  const trackedFolders = new Set([...tracked.keys()].flatMap(foldersOf));
  const eachFile = ({ path, how }: Provision): Provision[] =>
    filesUnder(join(context.top, path)).map((inner) => ({ path: `${path}/${inner}`, how }));
  return wanted
    .flatMap((provision) => (trackedFolders.has(provision.path) ? eachFile(provision) : [provision]))
    .filter(({ path }) => !tracked.has(path) && !isWithin(path, context.ownPaths));
}

/** Unless it was `given` before, whatever stands in its place is no copy of it. */
export function provide(userTop: string, top: string, { path, how }: Provision, given: boolean): void {
  // Beyond a link lie the user's own files.
  if (foldersOf(path).some((folder) => entryAt(top, folder)?.isDirectory() === false)) return;
  const [source, target] = [join(userTop, path), join(top, path)];
  try {
    if (how === 'link' ? isLinkTo(source, target) : given && isCopyOf(source, target)) return;
    rmSync(target, { recursive: true, force: true });
    mkdirSync(dirname(target), { recursive: true });
    if (how === 'link') symlinkSync(source, target);
    else cpSync(realpathSync(source), target, { recursive: true, preserveTimestamps: true, verbatimSymlinks: true });
  } catch (error) {
    throw failed(`Could not ${how} ${path} into a worktree: ${messageOf(error)}\nCheck worktree.${how} in the config.`);
  }
}

function isLinkTo(source: string, target: string): boolean {
  return lstatSync(target, { throwIfNoEntry: false })?.isSymbolicLink() === true && readlinkSync(target) === source;
}

/** A folder can be large, so it is copied once. A file is copied again whenever either side has changed. */
function isCopyOf(source: string, target: string): boolean {
  const [original, copy] = [statSync(source), lstatSync(target, { throwIfNoEntry: false })];
  if (original.isDirectory()) return copy?.isDirectory() === true;
  return copy?.isFile() === true && copy.size === original.size && Math.abs(copy.mtimeMs - original.mtimeMs) < 2;
}

function configuredPath({ prefix }: Context, key: string, path: string): string {
  const resolved = repositoryPath(prefix, path)?.replace(/\/$/, '');
  if (resolved && resolved !== '.' && !resolved.split('/').includes('.git')) return resolved;
  throw invalid(`worktree.${key} names "${path}". Name a file or folder inside the repository instead.`);
}

async function listIncluded({ git, top, prefix }: Context): Promise<string[]> {
  if (![join(top, INCLUDE_FILE), join(top, prefix, INCLUDE_FILE)].some((file) => existsSync(file))) return [];
  const args = ['ls-files', '-z', '--others', '--ignored', `--exclude-per-directory=${INCLUDE_FILE}`];
  return onlyIgnored(
    git,
    (await git.records(args)).filter((path) => !path.endsWith('/')),
  );
}
