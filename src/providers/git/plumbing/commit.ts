import { join } from 'node:path';
import type { Env } from '../../../state/model/env.ts';
import { failed } from '../../../state/model/errors.ts';
import type { ProgramResult } from '../../process/types.ts';
import { type Context, readSettings } from '../context.ts';
import { filesUnder, isWithin, remedyAt, withTempDir } from './disk.ts';
import type { Files } from './files.ts';
import { configArguments, type Git, withoutGitVariables } from './git.ts';
import { parentArguments, type Tip } from './refs.ts';

const HOOK_TIMEOUT_MS = 30 * 60_000;
/** How `git commit` exits when it fails for a reason of its own. A hook's refusal gives 1. */
const FATAL = 128;
const COMMIT = ['commit', '--quiet', '--cleanup=whitespace', '--file=-'];

export interface CommitRequest {
  git: Git;
  files: Files;
  /** Where HEAD is expected to be. */
  parent: string | null;
  tree: string;
  message: string;
  env: Env;
  config?: readonly string[];
  pane: string;
  signal: AbortSignal;
}

export type CommitOutcome =
  /** A hook may have made its tree differ from the one asked for. */
  | ({ kind: 'made' } & Tip)
  | { kind: 'rejected'; output: string }
  /** Someone else moved HEAD first. Nothing was committed. */
  | { kind: 'overtaken' };

/** Commits a tree on HEAD, as `git commit` would, and leaves the checkout's own index alone. */
export async function commitWithHooks(context: Context, request: CommitRequest): Promise<CommitOutcome> {
  const { git, parent, tree, signal } = request;
  if (await runsUsersPrograms(git, context.commonDir)) return commitAsUser(context, request);
  const message = request.message.replace(/[ \t]+$/gm, '').replace(/\n{3,}/g, '\n\n');
  const made = context.refs.noteTree(await writeCommit(context, tree, [parent], message, false));
  signal.throwIfAborted();
  const moved = await context.refs.move('HEAD', parent, made.commit, message.split('\n')[0] ?? '', git);
  return moved ? { kind: 'made', ...made } : { kind: 'overtaken' };
}

/** With `git commit` itself, so that hooks run. */
function commitAsUser(context: Context, request: CommitRequest): Promise<CommitOutcome> {
  const { git, files, parent, tree, signal } = request;
  return withTempDir(context.trees.tempDir, async (dir) => {
    const index = join(dir, 'index');
    const [identity] = await Promise.all([context.identity(), files.exportIndex(tree, index)]);
    signal.throwIfAborted();
    const [ending] = await Promise.allSettled([commitSupervised(context, request, identity, index)]);

    // However git ended, the history says whether there is a commit.
    const commits = await commitsSince(git, parent);
    const made = await findOurs(commits, tree, git.onIndex(index));
    if (made?.parent === parent) return { kind: 'made', ...context.refs.noteTree(made) };
    if (made) return withdraw(context, git, made);
    if (ending.status === 'rejected') throw ending.reason;
    if ((await context.refs.head(git)).commit !== parent) return { kind: 'overtaken' };
    const { exit_code, problem, output } = ending.value;
    if (exit_code === FATAL)
      throw failed(`git commit failed: ${output.trim()}\n${remedyAt(git.cwd)}, then run cloop again.`);
    return { kind: 'rejected', output: [output.trim(), problem].filter(Boolean).join('\n') };
  });
}

/** Whether a commit may start a hook or a signing program. It is asked each time, since a task can install hooks. */
async function runsUsersPrograms(git: Git, commonDir: string): Promise<boolean> {
  const { hooksPath, configuredHooks, signs } = await readSettings(git);
  if (hooksPath !== null || configuredHooks || signs) return true;
  return filesUnder(join(commonDir, 'hooks')).some((name) => !name.endsWith('.sample'));
}

/** In a pane, with a time limit, and ending whatever it leaves behind. */
function commitSupervised(
  context: Context,
  request: CommitRequest,
  identity: Env,
  index: string,
): Promise<ProgramResult> {
  const config = configArguments(['gc.auto=0', 'maintenance.auto=false', ...(request.config ?? [])]);
  const program = {
    argv: ['git', ...config, ...COMMIT],
    cwd: request.git.cwd,
    env: { ...withoutGitVariables(), ...request.env, ...identity, GIT_INDEX_FILE: index },
    input: request.message,
    timeout_ms: HOOK_TIMEOUT_MS,
    pane: request.pane,
  };
  return context.run(program, request.signal);
}

/** A commit in the user's name, signed if theirs are, on no ref yet. No hook runs. */
export async function writeCommit(
  context: Context,
  tree: string,
  parents: readonly (string | null)[],
  message: string,
  maySign = true,
): Promise<Tip> {
  const [env, { signs }] = await Promise.all([context.identity(), context.settings()]);
  const args = [
    'commit-tree',
    maySign && signs && !context.private ? '-S' : '--no-gpg-sign',
    ...parentArguments(parents),
    tree,
  ];
  return { commit: await context.git.run(args, { input: `${message.trim()}\n`, env }), tree };
}

/**
 * A hook that runs `git add` can sweep in what must not be committed. This is the commit with those files as they were
 * asked for, on no ref yet if it differs. What the hook did to other files stands.
 */
export async function withoutSweptIn(
  context: Context,
  made: Tip,
  asked: Pick<CommitRequest, 'parent' | 'tree'>,
  isForeign: (path: string) => boolean,
): Promise<Tip> {
  const { trees, git, ownPaths } = context;
  const tree = await trees.take(made.tree, asked.tree, ({ path }) => isForeign(path) || isWithin(path, ownPaths));
  if (tree === made.tree) return made;
  return writeCommit(context, tree, [asked.parent], await git.run(['log', '-1', '--format=%B', made.commit, '--']));
}

interface NewCommit extends Tip {
  parent: string | null;
}

async function commitsSince(git: Git, commit: string | null): Promise<NewCommit[]> {
  const range = commit === null ? 'HEAD' : `${commit}..HEAD`;
  const log = await git.ask(['log', '--first-parent', '--reverse', '--format=%H %T %P', range, '--']);
  return (log ? log.split('\n') : []).map((line) => {
    const [id = '', tree = '', parent] = line.split(' ');
    return { commit: id, tree, parent: parent || null };
  });
}

async function findOurs(commits: NewCommit[], tree: string, index: Git): Promise<NewCommit | undefined> {
  const asAsked = commits.find((commit) => commit.tree === tree);
  if (asAsked || commits.length === 0) return asAsked;
  const afterHooks = await index.ask(['write-tree']);
  return commits.find((commit) => commit.tree === afterHooks);
}

/** A commit that slipped in just before ours would be undone by ours, whose tree knows nothing of it. */
async function withdraw(context: Context, git: Git, made: NewCommit): Promise<CommitOutcome> {
  if (await context.refs.move('HEAD', made.commit, made.parent, 'make way', git)) return { kind: 'overtaken' };
  throw failed(`Commits were made while cloop was committing. See that it undid none of them: git show ${made.commit}`);
}
