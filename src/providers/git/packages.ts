/** With no lock file there is no exact way to install a JavaScript project's packages, so a worktree gets the user's. */
import { constants, existsSync, realpathSync, statSync } from 'node:fs';
import { cp, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { failed, messageOf } from '../../state/model/errors.ts';

export const PACKAGES = 'node_modules';

/** It changes with every install into `dir`. Null if nothing is installed there. */
export function packagesStamp(dir: string): number | null {
  const stats = statSync(join(dir, PACKAGES), { throwIfNoEntry: false });
  return stats?.isDirectory() && existsSync(join(dir, 'package.json')) ? stats.mtimeMs : null;
}

/** A copy and not a link, since a worker may install more. It is made in `drafts`, so that it arrives whole. */
export async function copyPackages(from: string, to: string, drafts: string): Promise<void> {
  const [source, draft, target] = [join(from, PACKAGES), join(drafts, PACKAGES), join(to, PACKAGES)];
  try {
    await rm(draft, { recursive: true, force: true });
    await cp(realpathSync(source), draft, {
      recursive: true,
      verbatimSymlinks: true,
      mode: constants.COPYFILE_FICLONE,
    });
    await rm(target, { recursive: true, force: true });
    await rename(draft, target);
  } catch (error) {
    throw failed(
      `Could not copy ${source} into a worktree: ${messageOf(error)}\nSet worktree.setup in .cloop/config.yaml to a command that installs the packages, or to "" for none.`,
    );
  }
}
