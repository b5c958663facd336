import { join } from 'node:path';
import type { Env } from '../../../state/model/common/values.ts';
import { type Context, readSettings } from '../context.ts';
import { filesUnder, isWithin } from './disk.ts';
import { parentArguments, type Tip } from './refs.ts';

/** A commit in the user's name, signed if theirs are, on no ref yet. No hook runs. */
export async function writeCommit(
  context: Context,
  tree: string,
  parents: readonly (string | null)[],
  message: string,
  author: Env = {},
): Promise<Tip> {
  const [identity, { signs }] = await Promise.all([context.identity(), context.settings()]);
  const args = [
    'commit-tree',
    signs && !context.withoutGit ? '-S' : '--no-gpg-sign',
    ...parentArguments(parents),
    tree,
  ];
  const input = `${message
    .trim()
    .replace(/[ \t]+$/gm, '')
    .replace(/\n{3,}/g, '\n\n')}\n`;
  const commit = await context.git.run(args, { input, env: { ...identity, ...author } });
  return context.refs.noteTree({ commit, tree });
}

/** Whether a commit may start a hook or a signing program. It is asked each time, since hooks come and go in mid-run. */
export async function runsUsersPrograms({ git, commonDir }: Context): Promise<boolean> {
  const { hooksPath, configuredHooks, signs } = await readSettings(git);
  if (hooksPath !== null || configuredHooks || signs) return true;
  return filesUnder(join(commonDir, 'hooks')).some((name) => !name.endsWith('.sample'));
}

/**
 * A hook that runs `git add` can stage files that must not be committed. Returns the commit with those files as
 * requested, and the hook's edits to other files kept. If it differs, it is on no ref yet.
 */
export async function withoutSweptIn(
  context: Context,
  made: Tip,
  asked: { parent: string | null; tree: string },
  isForeign: (path: string) => boolean,
): Promise<Tip> {
  const { trees, ownPaths } = context;
  const tree = await trees.take(made.tree, asked.tree, ({ path }) => isForeign(path) || isWithin(path, ownPaths));
  return tree === made.tree ? made : remade(context, { ...made, tree }, asked.parent);
}

/** A commit with the same message, made here: in the user's name, and signed if theirs are. */
export async function remade(context: Context, { commit, tree }: Tip, parent: string | null): Promise<Tip> {
  return writeCommit(context, tree, [parent], await context.git.run(['log', '-1', '--format=%B', commit, '--']));
}
