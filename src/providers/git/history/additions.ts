/** What a change adds, for the search for secrets. Paths start at the top of the repository. */
import type { Git } from '../plumbing/git.ts';

const PLAIN = [
  '-r',
  '-z',
  '--raw',
  '-p',
  '-U0',
  '--text',
  '--no-renames',
  '--no-ext-diff',
  '--no-textconv',
  '--no-color',
];

/** The added lines, by file. `revisions` are two trees, or `--root` and a commit. No attribute hides a file from it. */
export async function addedLines(git: Git, ...revisions: string[]): Promise<Map<string, string>> {
  const output = (await git.withoutIndex().bytes(['diff-tree', '--no-commit-id', ...PLAIN, ...revisions])).toString();
  // The list of files ends in an empty record, and its paths need no unquoting.
  const end = output.indexOf('\0\0');
  const records = [...output.slice(0, end + 1).matchAll(/:[^\0]* (\w)\d*\0([^\0]*)\0/g)];
  // A file that became a link, or the other way round, has two patches.
  const paths = records.flatMap(([, status, path = '']) => (status === 'T' ? [path, path] : path));
  const patches = `\n${output.slice(end + 2)}`.split('\ndiff --git ').slice(1);
  const added = new Map<string, string>();
  for (const [index, patch] of patches.entries()) {
    const hunks = patch.includes('\n@@ ') ? patch.slice(patch.indexOf('\n@@ ')) : '';
    const lines = hunks.split('\n').flatMap((line) => (line.startsWith('+') ? line.slice(1) : []));
    // Without its null bytes, UTF-16 reads as its ASCII.
    if (lines.length > 0) added.set(paths[index] ?? '', lines.join('\n').replaceAll('\0', ''));
  }
  return added;
}

/** Whether some file in that commit holds this text. */
export async function commitHolds(git: Git, commit: string, text: string): Promise<boolean> {
  // The text may be a secret, so it goes on stdin, where other users of the machine cannot read it.
  return (
    (await git.ask(['grep', '--quiet', '--fixed-strings', '--text', '-f', '-', commit, '--'], { input: text })) !== null
  );
}
