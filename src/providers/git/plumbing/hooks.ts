/** Commits with `git commit` itself, so that the repository's hooks run, and works out why a hook refused. */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Committed, Executor, ProgramResult } from '../../../machine/ports.ts';
import { failed } from '../../../state/model/common/errors.ts';
import type { Env } from '../../../state/model/common/values.ts';
import type { Change } from '../../../state/model/proof/change.ts';
import type { Context } from '../context.ts';
import { remedyAt, stampOf, withTempDir } from './disk.ts';
import type { Files } from './files.ts';
import { configArguments, type Git, withoutGitVariables } from './git.ts';
import { branchName, type Head, type Tip } from './refs.ts';
import { commitInBox } from './remote-commit.ts';
import type { Swap } from './swap.ts';
import { WRITE_TREE } from './trees.ts';

const HOOK_TIMEOUT_MS = 30 * 60_000;
/** How `git commit` exits when it fails for a reason of its own. A hook's refusal gives 1. */
const FATAL = 128;
const NO_HOUSEKEEPING = configArguments(['gc.auto=0', 'maintenance.auto=false']);
const ASKS_FOR_BRANCH = /built-in: git (symbolic-ref|name-rev|branch|rev-parse.*(--abbrev-ref|--symbolic))/;
const NOT_FOUND = /: (command )?not found|not found in PATH|`\S+` not found|No module named|Cannot find module/;

export interface HookedCommit {
  /** Pinned to the checkout, whose files hold `change`. */
  git: Git;
  exec: Executor;
  files: Files;
  swap: Swap;
  change: Change;
  /** Where HEAD is expected to be. */
  head: Head;
  /** What to commit: the change on `head`, without anything else that the files hold. */
  tree: string;
  message: string;
  pane: string;
  signal: AbortSignal;
}

export type HookedOutcome =
  /** A hook may have made its tree differ from the one asked for. */
  | ({ kind: 'made' } & Tip)
  /** Someone else moved HEAD first. Nothing was committed. */
  | { kind: 'overtaken' }
  | Extract<Committed, { kind: 'rewritten' | 'rejected' | 'refused' }>;

interface GitCommitRun extends ProgramResult {
  /** The pre-commit hook let it through. */
  reachedMessage: boolean;
}

/** Commits a tree on HEAD, and leaves the checkout's own index alone. */
export function commitWithHooks(context: Context, request: HookedCommit, mayRepeat = true): Promise<HookedOutcome> {
  const { git, files, change, head, tree, message, signal } = request;
  return withTempDir(context.trees.tempDir, async (dir) => {
    const index = join(dir, 'index');
    const before = await files.snapshotTracked(change.tree);
    await files.exportIndex(tree, index);
    signal.throwIfAborted();
    const args = ['--cleanup=whitespace', '--file=-'];
    const [ending] = await Promise.allSettled([gitCommit(context, request, args, { GIT_INDEX_FILE: index }, message)]);

    // However git ended, the history says whether there is a commit.
    const commits = await commitsSince(git, head.commit);
    const made = await findOurs(commits, tree, git.onIndex(index));
    if (made?.parent === head.commit) return { kind: 'made', commit: made.commit, tree: made.tree };
    if (made) return withdraw(context, git, made);
    if (ending.status === 'rejected') throw ending.reason;
    if ((await git.ask(['rev-parse', '--verify', '-q', 'HEAD'])) !== head.commit) return { kind: 'overtaken' };

    const { exit_code, problem, reachedMessage } = ending.value;
    const output = [ending.value.output.trim(), problem].filter(Boolean).join('\n');
    if (exit_code === FATAL) throw failed(`git commit failed: ${output}\n${remedyAt(git.cwd)}, then run cloop again.`);
    if (reachedMessage) return { kind: 'refused', cause: NOT_FOUND.test(output) ? 'broken' : 'message', output };
    const after = await files.snapshotTracked(change.tree);
    const rewritten = await withHookEdits(context, request, { base: before, tree: after });
    if (rewritten !== change.tree) return { kind: 'rewritten', change: { ...change, tree: rewritten }, output };
    // The hook only edited files outside the commit, and may pass on a second try.
    if (after !== before && mayRepeat) return commitWithHooks(context, request, false);
    const cause = exit_code === null ? null : await causeWithoutChange(context, request, dir);
    return cause ? { kind: 'refused', cause, output } : { kind: 'rejected', output };
  });
}

/** Runs `git commit` in a pane with a time limit, and ends any process that it leaves behind. */
async function gitCommit(
  context: Context,
  { git, exec, pane, signal }: HookedCommit,
  args: readonly string[],
  env: Env,
  input?: string,
): Promise<GitCommitRun> {
  // Git writes this file between the pre-commit hook and those that see the message.
  const messageStamp = (): string => stampOf(git.gitDir ?? '', 'COMMIT_EDITMSG');
  const before = messageStamp();
  const program = {
    argv: ['git', ...NO_HOUSEKEEPING, 'commit', '--quiet', ...args],
    cwd: git.cwd,
    env: { ...withoutGitVariables(), ...(await context.identity()), ...env },
    input,
    timeout_ms: HOOK_TIMEOUT_MS,
    pane,
    housekeeping: true,
  };
  const result = await (exec.remote ? commitInBox(git, exec, program, signal) : exec.run(program, signal));
  return { ...result, reachedMessage: messageStamp() !== before };
}

/** The change's tree with what the hooks did to its files. The user's uncommitted files are no part of that. */
async function withHookEdits({ trees }: Context, { change, tree }: HookedCommit, byHooks: Change): Promise<string> {
  const [edits, own, uncommitted] = await Promise.all([
    trees.diff(byHooks.base, byHooks.tree),
    trees.differingPaths(change.base, change.tree),
    trees.differingPaths(tree, change.tree),
  ]);
  return trees.edit(
    change.tree,
    edits.filter(({ path }) => own.has(path) || !uncommitted.has(path)),
  );
}

/**
 * Runs the pre-commit hook without the change. A hook that still fails may just need this task's work, so the branch or
 * a missing program is blamed only if there is evidence for that.
 */
async function causeWithoutChange(
  context: Context,
  request: HookedCommit,
  dir: string,
): Promise<'branch' | 'broken' | null> {
  const { files, swap, change, head } = request;
  const [index, trace] = [join(dir, 'unchanged'), join(dir, 'trace')];
  writeFileSync(trace, '');
  const { reachedMessage, output } = await swap.during(change.tree, change.base, async () => {
    await files.exportIndex(head.tree, index);
    // An editor that fails keeps git from committing, whatever the hook says.
    const env = { GIT_INDEX_FILE: index, GIT_EDITOR: 'false', GIT_TRACE: trace };
    return gitCommit(context, request, ['--allow-empty'], env);
  });
  if (reachedMessage) return null;
  if (NOT_FOUND.test(output)) return 'broken';
  const namesBranch = output
    .split(/[^\w/-]+/)
    .some((word) => /^branch$/i.test(word) || word === branchName(head.branch ?? 'HEAD'));
  return namesBranch || /commit-to-branch/.test(output) || ASKS_FOR_BRANCH.test(readFileSync(trace, 'utf8'))
    ? 'branch'
    : null;
}

interface NewCommit extends Tip {
  parent: string | null;
}

async function commitsSince(git: Git, commit: string | null): Promise<NewCommit[]> {
  const range = commit === null ? 'HEAD' : `${commit}..HEAD`;
  return (await git.lines(['log', '--first-parent', '--reverse', '--format=%H %T %P', range, '--'])).map((line) => {
    const [id = '', tree = '', parent] = line.split(' ');
    return { commit: id, tree, parent: parent || null };
  });
}

async function findOurs(commits: NewCommit[], tree: string, index: Git): Promise<NewCommit | undefined> {
  const asAsked = commits.find((commit) => commit.tree === tree);
  if (asAsked || commits.length === 0) return asAsked;
  const afterHooks = await index.ask(WRITE_TREE);
  return commits.find((commit) => commit.tree === afterHooks);
}

/** Withdraws our commit if another slipped in just before it, since our tree would undo that commit. */
async function withdraw(context: Context, git: Git, made: NewCommit): Promise<HookedOutcome> {
  if (await context.refs.move('HEAD', made.commit, made.parent, 'make way', git)) return { kind: 'overtaken' };
  throw failed(`Commits were made while cloop was committing. See that it undid none of them: git show ${made.commit}`);
}
