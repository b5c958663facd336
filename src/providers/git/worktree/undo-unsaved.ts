/** Removes from a workspace what its worker wrote outside the change, so that the checks see only the commit. */
import { existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isBuildOutput, type Outside } from '../../../state/model/proof/change.ts';
import { projectPaths } from '../context.ts';
import { entryAt, foldersOf, isReadable, isWithin, setAside } from '../plumbing/disk.ts';
import { findUnsaved, writtenSince } from '../plumbing/unsaved.ts';
import type { Slot } from './slot.ts';

/** `tree` has the files that are to stay. The user's ignored files and packages are marked to be copied anew. */
export async function undoUnsaved(slot: Slot, tree: string, rescueDir: string): Promise<Outside> {
  const { top, context, inventory, gitState } = slot;
  const { files: given, packages } = slot.dependencies;
  if (!existsSync(gitState.file)) return { paths: [], kept_in: null };
  const links = inventory.files.flatMap(({ path, how }) => (how === 'link' ? path : []));
  const exempt = new Set([...links, ...context.ownPaths]);
  const untracked = (await slot.files.outside(tree)).filter((path) => !isWithin(path.replace(/\/$/, ''), exempt));
  const unsaved = await findUnsaved(top, untracked, gitState.file);
  const { outsideVenv } = packages;
  const inVenv = existsSync(outsideVenv)
    ? await writtenSince(dirname(outsideVenv), [basename(outsideVenv)], gitState.file)
    : [];
  const venv = inVenv.some((path) => !path.endsWith('.pyc')) ? [outsideVenv] : [];

  // Builds write these all the time, so only the latest version of each is kept.
  const lastBuilds = join(context.home, 'displaced', `slot-${slot.number}`);
  const files = unsaved.files.filter((path) => entryAt(top, path));
  const changed = new Set(files.filter((path) => !isSameFile(join(top, path), join(context.top, path))));
  for (const path of files) setAside(top, path, isBuildOutput(path) || !changed.has(path) ? lastBuilds : rescueDir);
  for (const path of unsaved.bytecode) rmSync(join(top, path), { force: true });
  given.distrust((path) => files.some((file) => `${file}/`.startsWith(`${path}/`)));
  await packages.discard([...unsaved.packages.map((path) => join(top, path)), ...venv], inventory);
  const before = new Set(gitState.read()?.ignored.map((path) => path.replace(/\/$/, '')));
  if (files.some((path) => isWithin(path, before))) packages.forgetSetup();

  const named = [...changed].map(
    (path) =>
      foldersOf(path)
        .find((folder) => isBuildOutput(`${folder}/`))
        ?.concat('/') ?? path,
  );
  return {
    paths: [...projectPaths(context, [...new Set([...named, ...unsaved.packages])]), ...venv.map(() => '.venv')],
    kept_in: [...changed].every(isBuildOutput) ? null : rescueDir,
  };
}

/** An install may write again what the user has already, as husky does. */
function isSameFile(...paths: [string, string]): boolean {
  const [ours, users] = paths.map((path) => statSync(path, { throwIfNoEntry: false }));
  const isComparable = ours?.isFile() && users?.isFile() && ours.size === users.size && ours.size < 1_000_000;
  return Boolean(isComparable) && paths.every(isReadable) && readFileSync(paths[0]).equals(readFileSync(paths[1]));
}
