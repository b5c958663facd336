/** Trees and files as the ports see them: by paths that start at the project's folder. */
import { isUtf8 } from 'node:buffer';
import { readdirSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { TreeEdit } from '../../../machine/ports.ts';
import { invalid } from '../../../state/model/common/errors.ts';
import { isConventional } from '../../../state/model/formats/commit-message.ts';
import type { Change, FileChange } from '../../../state/model/proof/change.ts';
import { pathInside } from '../../paths.ts';
import type { Context } from '../context.ts';
import { projectPath, projectPaths, repositoryPath } from '../context.ts';
import { isFileAt, isWithin, readLine } from '../plumbing/disk.ts';
import { type Edit, isRegular } from '../plumbing/trees.ts';
import { listUntracked } from '../plumbing/untracked.ts';

const MAX_TEXT_BYTES = 32 * 1024 * 1024;

export async function changedFiles({ trees, prefix }: Context, change: Change): Promise<FileChange[]> {
  return (await trees.diff(change.base, change.tree)).map(({ path, from, to }) => ({
    path: projectPath(prefix, path),
    status: from && to ? 'modified' : to ? 'added' : 'deleted',
  }));
}

export async function diff({ trees, prefix }: Context, change: Change, paths?: readonly string[]): Promise<string> {
  if (!paths) return trees.patch(change.base, change.tree);
  const chosen = new Set(paths.flatMap((path) => repositoryPath(prefix, path) ?? []));
  return trees.patch(change.base, await trees.take(change.base, change.tree, ({ path }) => isWithin(path, chosen)));
}

export async function readTreeFile({ trees, prefix }: Context, tree: string, path: string): Promise<string | null> {
  const inRepository = repositoryPath(prefix, path);
  const entry = inRepository === null ? undefined : await trees.entry(tree, inRepository);
  return entry && isRegular(entry) ? asText(await trees.readBlob(entry.id)) : null;
}

export async function editTree({ trees, prefix }: Context, tree: string, edits: readonly TreeEdit[]): Promise<string> {
  const resolved: Edit[] = [];
  for (const edit of edits) {
    const path = repositoryPath(prefix, edit.path);
    if (path === null) throw invalid(`${edit.path} is outside the repository. Name a file inside it.`);
    if ('text' in edit && edit.text === null) {
      resolved.push({ path, to: null });
      continue;
    }
    const entry = await trees.entry('from' in edit ? edit.from : tree, path);
    const mode = entry && isRegular(entry) ? entry.mode : '100644';
    resolved.push({ path, to: 'from' in edit ? entry : { mode, id: await trees.writeBlob(edit.text ?? '') } });
  }
  return trees.edit(tree, resolved);
}

export async function listTree(context: Context, tree: string): Promise<string[]> {
  return projectPaths(context, [...(await context.trees.entries(tree)).keys()]);
}

export async function listFiles(context: Context): Promise<string[]> {
  const { git, top, prefix, ownPaths } = context;
  const [tracked, untracked] = await Promise.all([git.records(['ls-files', '-z']), listUntracked(git)]);
  const belongs = (path: string): boolean => path.startsWith(prefix) && !isWithin(path, ownPaths);
  const paths = [...new Set([...tracked, ...untracked])].filter((path) => belongs(path) && isFileAt(top, path));
  return projectPaths(context, paths.sort());
}

/** Searches the user's files and not a tree, for which a blobless clone would have to fetch every file. */
export async function filesMentioning(context: Context, text: string): Promise<string[]> {
  const found = await context.git.ask(['grep', '-z', '-l', '-I', '-F', '--untracked', '-e', text]);
  return projectPaths(context, found?.split('\0').slice(0, -1) ?? []);
}

export async function readWorkingFile({ top, prefix }: Context, path: string): Promise<string | null> {
  const file = pathInside(resolve(top, prefix), path);
  const stats = file === null ? null : await stat(file).catch(() => null);
  if (file === null || !stats?.isFile() || stats.size > MAX_TEXT_BYTES) return null;
  return readFile(file).then(asText, () => null);
}

function asText(bytes: Buffer): string | null {
  return bytes.length > MAX_TEXT_BYTES || bytes.includes(0) || !isUtf8(bytes) ? null : bytes.toString();
}

const COMMITS_READ = 30;
const FEWEST = 3;
const SHARE = 0.6;

const COMMITLINT_FILE = /^(\.commitlintrc(\.\w+)?|commitlint\.config\.\w+)$/;

export async function usesConventionalCommits({ git, top, prefix }: Context): Promise<boolean> {
  const hasCommitlint = (dir: string): boolean =>
    readdirSync(dir).some((name) => COMMITLINT_FILE.test(name)) ||
    /"commitlint"\s*:\s*\{|"@commitlint\/config-/.test(readLine(join(dir, 'package.json')) ?? '');
  if ([top, join(top, prefix)].some(hasCommitlint)) return true;

  // Skip cloop's own commits, which say nothing about the repository's convention.
  const others = ['--no-merges', '--invert-grep', '--grep=^Cloop-', `-${COMMITS_READ}`];
  const subjects = await git.lines(['log', ...others, '--format=%s', 'HEAD', '--']);
  const telling = subjects.filter((subject) => !/^(Revert|fixup!|squash!|Initial commit)\b/i.test(subject));
  const conventional = telling.filter(isConventional).length;
  return conventional >= Math.min(FEWEST, Math.max(1, telling.length)) && conventional >= telling.length * SHARE;
}
