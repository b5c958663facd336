/** Tells whether a repository wants its commit messages as Conventional Commits. */
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { isConventional } from '../../../state/model/commit-message.ts';
import type { Context } from '../context.ts';
import { readLine } from '../plumbing/disk.ts';

const COMMITS_READ = 30;
const FEWEST = 3;
const SHARE = 0.6;

const COMMITLINT_FILE = /^(\.commitlintrc(\.\w+)?|commitlint\.config\.\w+)$/;

export async function usesConventionalCommits({ git, top, prefix }: Context): Promise<boolean> {
  const hasCommitlint = (dir: string): boolean =>
    readdirSync(dir).some((name) => COMMITLINT_FILE.test(name)) ||
    /"commitlint"\s*:\s*\{|"@commitlint\/config-/.test(readLine(join(dir, 'package.json')) ?? '');
  if ([top, join(top, prefix)].some(hasCommitlint)) return true;

  // cloop's own commits say nothing of what the people here prefer.
  const others = ['--no-merges', '--invert-grep', '--grep=^Cloop-', `-${COMMITS_READ}`];
  const subjects = await git.lines(['log', ...others, '--format=%s', 'HEAD', '--']);
  const telling = subjects.filter((subject) => !/^(Revert|fixup!|squash!|Initial commit)\b/i.test(subject));
  const conventional = telling.filter(isConventional).length;
  return conventional >= Math.min(FEWEST, Math.max(1, telling.length)) && conventional >= telling.length * SHARE;
}
