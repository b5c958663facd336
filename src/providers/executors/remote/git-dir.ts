/**
 * Gives a box its own git directory, modelled on the workspace's. Git on the host never reads what is written there.
 */
import { copyFileSync, cpSync, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { filesUnder, readLine, stampOf } from '../../git/plumbing/disk.ts';
import { Git } from '../../git/plumbing/git.ts';
import { hookBehind } from '../../git/worktree/git-dir.ts';
import type { HostWorkspace } from './files.ts';

/** Changes whenever the workspace's git directory is recreated. */
export function gitDirStamp({ top }: HostWorkspace): string {
  return stampOf(top, '.git/HEAD');
}

/** Writes the git directory into `dir`, borrowing objects from `alternates`. Returns the commit at its HEAD. */
export async function writeBoxGitDir(home: HostWorkspace, dir: string, alternates: string): Promise<string | null> {
  const own = join(home.top, '.git');
  const git = Git.at(home.top, own);
  const [head, hooksPath, name, email] = await Promise.all([
    git.ask(['rev-parse', '--verify', '-q', 'HEAD']),
    git.ask(['config', '--file', join(own, 'config'), 'core.hooksPath']),
    git.ask(['config', 'user.name']),
    git.ask(['config', 'user.email']),
  ]);
  const write = (file: string, text: string): void => {
    mkdirSync(dirname(join(dir, file)), { recursive: true });
    writeFileSync(join(dir, file), text);
  };
  const setting = (key: string, value: string | null): string => (value ? `\t${key} = ${JSON.stringify(value)}\n` : '');
  const isSha1 = home.objectFormat === 'sha1';
  const pointer = readLine(join(own, 'HEAD')) ?? '';
  const branch = /^ref: (.+)/.exec(pointer)?.[1];

  mkdirSync(join(dir, 'refs', 'heads'), { recursive: true });
  write('HEAD', `${pointer}\n`);
  if (branch && head) write(branch, `${head}\n`);
  write('objects/info/alternates', `${alternates}\n`);
  write(
    'config',
    `[core]\n\trepositoryformatversion = ${isSha1 ? 0 : 1}\n${setting('hooksPath', hooksPath)}[gc]\n\tauto = 0\n` +
      `[user]\n${setting('name', name)}${setting('email', email)}` +
      (isSha1 ? '' : `[extensions]\n\tobjectFormat = ${home.objectFormat}\n`),
  );
  for (const file of ['index', 'shallow'].filter((each) => existsSync(join(own, each))))
    copyFileSync(join(own, file), join(dir, file));
  for (const folder of ['hooks', 'info']) {
    rmSync(join(dir, folder), { recursive: true, force: true });
    cpSync(join(own, folder), join(dir, folder), { recursive: true, dereference: true });
  }
  for (const hook of filesUnder(join(dir, 'hooks')).map((name) => join(dir, 'hooks', name))) {
    const users = hookBehind(hook);
    if (users && existsSync(users)) copyFileSync(users, hook);
  }
  return head;
}
