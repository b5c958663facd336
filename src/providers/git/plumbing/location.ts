import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, renameSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { failed } from '../../../state/model/common/errors.ts';
import { withTempDir } from './disk.ts';
import { Git } from './git.ts';

/** Where a project's history is kept. */
export interface Location {
  /** The top of the user's checkout. */
  top: string;
  /** The path from `top` to the project: empty, or ending in a slash. */
  prefix: string;
  gitDir: string;
  /** What all worktrees share. It differs from `gitDir` when the project is itself in a linked worktree. */
  commonDir: string;
  objectFormat: string;
  /** The folder is no repository, so `gitDir` is one of ours. */
  withoutGit: boolean;
}

const EARLIER_HISTORY_REF = 'refs/cloop/before-git-init';

/** The repository that `dir` belongs to. Null if there is none, or if it ignores `dir`. */
export async function findRepository(dir: string): Promise<Location | null> {
  const git = new Git(realpathSync(dir));
  const facts = ['--show-toplevel', '--absolute-git-dir', '--git-common-dir', '--show-object-format', '--show-prefix'];
  const { code, stdout, stderr } = await git.attempt(['rev-parse', ...facts]);
  if (code !== 0) {
    if (stderr.includes('not a git repository (or any')) return null;
    throw failed(`Git cannot use ${dir}: ${stderr.trim()}\nRun the command again once "git status" works there.`);
  }
  const [top = '', gitDir = '', common = '', objectFormat = '', prefix = ''] = stdout.toString().split('\n');
  if (prefix !== '' && (await isDisowned(top, prefix))) return null;
  return { top, prefix, gitDir, commonDir: resolve(git.cwd, common), objectFormat, withoutGit: false };
}

/** A dotfiles repository in the home folder contains every project, so it counts only for those that it tracks. */
async function isDisowned(top: string, prefix: string): Promise<boolean> {
  const git = new Git(top);
  const isHome = existsSync(homedir()) && top === realpathSync(homedir());
  if (isHome) return (await git.records(['ls-files', '-z', '--', prefix])).length === 0;
  const env = { GIT_LITERAL_PATHSPECS: undefined };
  return (await git.ask(['check-ignore', '-q', `./${prefix.slice(0, -1)}`], { env })) !== null;
}

export async function locate(root: string, home: string): Promise<Location> {
  const privateDir = join(home, 'private.git');
  const found = await findRepository(root);
  if (found) {
    if (existsSync(privateDir)) await importHistory(found, privateDir);
    return found;
  }
  if (!existsSync(privateDir)) await createPrivateDir(home, privateDir);
  const top = realpathSync(root);
  return { top, prefix: '', gitDir: privateDir, commonDir: privateDir, objectFormat: 'sha1', withoutGit: true };
}

function createPrivateDir(home: string, privateDir: string): Promise<void> {
  return withTempDir(home, async (parent) => {
    const dir = join(parent, 'git');
    await new Git(parent).run(['init', '--bare', '--template=', '--object-format=sha1', '-b', 'main', dir]);
    // Nobody else reads this history, so files go in and come out byte for byte.
    mkdirSync(join(dir, 'info'), { recursive: true });
    writeFileSync(join(dir, 'info', 'attributes'), '* -text -filter -ident -working-tree-encoding\n');
    try {
      renameSync(dir, privateDir);
    } catch (error) {
      const anotherProcessWon = existsSync(privateDir) && readdirSync(privateDir).length > 0;
      if (!anotherProcessWon) throw error;
    }
  });
}

/** After `git init`, copies the trees and commits that the project refers to from the private git directory. */
async function importHistory({ top, gitDir }: Location, privateDir: string): Promise<void> {
  const git = Git.at(top, gitDir);
  const marker = join(gitDir, 'cloop-imported');
  if (existsSync(marker) && readFileSync(marker, 'utf8') === privateDir) return;
  const refspecs = ['refs/cloop/*:refs/cloop/*', `+refs/heads/*:${EARLIER_HISTORY_REF}/*`];
  const quietly = ['--quiet', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules', '--no-prune'];
  const { code } = await git.attempt(['fetch', ...quietly, privateDir, ...refspecs], {
    config: ['protocol.file.allow=always'],
  });
  if (code === 0) writeFileSync(marker, privateDir);
}
