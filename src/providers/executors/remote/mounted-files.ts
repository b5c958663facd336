/**
 * Mounts the workspace in the box at the same path. Of the user's repository, the box sees only git's objects,
 * read-only.
 */
import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { BoxFiles, HostWorkspace } from './files.ts';
import { gitDirStamp, writeBoxGitDir } from './git-dir.ts';

export function mountedFiles(home: HostWorkspace): BoxFiles {
  const { top, objects, scratch } = home;
  const [gitDir, lent, modules] = [join(scratch, 'git'), join(scratch, 'lent'), join(top, '.git', 'modules')];
  const hasModules = existsSync(modules);
  for (const dir of [gitDir, lent, ...(hasModules ? [join(gitDir, 'modules')] : [])])
    mkdirSync(dir, { recursive: true });
  let sent = '';
  return {
    mounts: [
      { from: top, to: top, readOnly: false },
      { from: gitDir, to: join(top, '.git'), readOnly: false },
      ...(hasModules ? [{ from: modules, to: modules, readOnly: true }] : []),
      { from: objects, to: objects, readOnly: true },
      { from: lent, to: lent, readOnly: false },
    ],
    tools: [],
    open: async () => {},
    async send() {
      if (sent === gitDirStamp(home)) return;
      sent = gitDirStamp(home);
      for (const name of readdirSync(gitDir).filter((each) => !hasModules || each !== 'modules'))
        rmSync(join(gitDir, name), { recursive: true, force: true });
      await writeBoxGitDir(home, gitDir, objects);
    },
    fetch: async () => {},
    toBox: (text) => text,
    toHost: (text) => text,
  };
}
