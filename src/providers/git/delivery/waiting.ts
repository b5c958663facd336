/** Finds the commits of a run's branch that the user does not have yet, and combines them with the user's branch. */
import type { Context } from '../context.ts';
import { writeCommit } from '../plumbing/commit.ts';
import { type Git, identityEnv, PATHS_ON_COMMAND_LINE } from '../plumbing/git.ts';
import { mergeTrees } from '../plumbing/git-merge.ts';
import type { Head, Tip } from '../plumbing/refs.ts';

const REFLOG_DEPTH = 1000;
const SQUASH_CANDIDATES = 20;

export interface LoggedCommit {
  id: string;
  parents: string[];
  message: string;
  author: Record<string, string>;
  task_id: number | null;
}

export interface Waiting {
  tip: Tip;
  /** Oldest first, without merges. */
  commits: LoggedCommit[];
  /** The newest commit of the user's beneath them. Null if they begin the history. */
  fork: string | null;
  /**
   * `ahead`: the user's branch can be fast-forwarded. `diverged`: it has commits of its own. `rewritten`: it lacks some
   * that the run's branch holds and that must not come back, as after a reset, an amend or a rebase.
   */
  relation: 'ahead' | 'diverged' | 'rewritten';
}

/** What the user has received at some time. It is not delivered again, even if they have since dropped it. */
export interface Received {
  /** The commit up to which the run's branch is on record as delivered. */
  upTo: string | null;
  /** The reflogs of these branches also show a merge by hand that was later undone. */
  branches: readonly string[];
}

/** Oldest first. A revision that starts with `^` is left out, with its history. */
export async function logCommits(git: Git, revisions: readonly string[]): Promise<LoggedCommit[]> {
  const args = ['log', '-z', '--reverse', '--topo-order', '--date=raw', '--format=%H %P%n%an%n%ae%n%ad%n%B', '--stdin'];
  return (await git.records(args, { input: `${revisions.join('\n')}\n` })).map((record) => {
    const [ids = '', name = '', email = '', date = '', ...lines] = record.split('\n');
    const [id = '', ...parents] = ids.trim().split(' ');
    const message = lines.join('\n');
    const task = [...message.matchAll(/^Cloop-Task: (\d+)$/gm)].at(-1)?.[1];
    const author = { ...identityEnv('AUTHOR', name, email), GIT_AUTHOR_DATE: `@${date}` };
    return { id, parents, message, author, task_id: task ? Number(task) : null };
  });
}

/** Null if nothing is waiting for `head`. */
export async function findWaiting(context: Context, tip: Tip, head: Head, received: Received): Promise<Waiting | null> {
  const { git, refs } = context;
  const reflogs = received.branches.map((ref) => git.lines(['rev-list', '-g', `-${REFLOG_DEPTH}`, ref, '--']));
  const had = [head.commit, received.upTo, ...(await Promise.all(reflogs)).flat()].filter((id) => id !== null);
  const owed = await logCommits(git, [tip.commit, ...had.map((commit) => `^${commit}`)]);
  const commits = owed.filter(({ parents }) => parents.length < 2);
  if (commits.length === 0) return null;

  const ids = new Set(owed.map(({ id }) => id));
  const beneath = [...new Set(owed.flatMap(({ parents }) => parents))].filter((id) => !ids.has(id));
  const forks = beneath.length > 1 ? await git.lines(['merge-base', '--independent', ...beneath]) : beneath;
  const fork = forks[0] ?? null;
  if (head.commit === fork && forks.length < 2) return { tip, commits, fork, relation: 'ahead' };

  const kept = (await Promise.all(forks.map((id) => refs.isAncestor(id, head.commit)))).every(Boolean);
  if (kept && head.commit && (await refs.isAncestor(head.commit, tip.commit)))
    return { tip, commits, fork, relation: 'ahead' };
  const rest = await withoutPicked(git, commits, tip, had);
  const relation = kept && rest.length === commits.length ? 'diverged' : 'rewritten';
  const waiting: Waiting = { tip, commits: rest, fork, relation };
  return rest.length === 0 || (await isSquashed(context, waiting, head)) ? null : waiting;
}

/**
 * Drops the commits that the user has taken by hand. A cherry-pick, a rebase and a default squash message all keep the
 * trailer.
 */
async function withoutPicked(git: Git, commits: LoggedCommit[], tip: Tip, had: string[]): Promise<LoggedCommit[]> {
  const input = `${[...had, `^${tip.commit}`].join('\n')}\n`;
  const messages = await git.run(['log', '--format=%B', '--grep=Cloop-Landing', '--stdin'], { input });
  return commits.filter(({ message }) => {
    const trailer = /^Cloop-Landing: \S+$/m.exec(message)?.[0];
    return !trailer || !messages.includes(trailer);
  });
}

/** Whether the work would change nothing in `head`, or in an earlier commit that the user has since built on. */
async function isSquashed({ git, refs, trees }: Context, { tip, fork }: Waiting, head: Head): Promise<boolean> {
  if (!head.commit) return false;
  const base = await refs.treeOf(fork);
  const paths = [...(await trees.differingPaths(base, tip.tree))].slice(0, PATHS_ON_COMMAND_LINE);
  const range = [head.commit, `^${tip.commit}`];
  const earlier = await git.lines(['log', `-${SQUASH_CANDIDATES}`, '--format=%T', ...range, '--', ...paths]);
  for (const ours of earlier) {
    const { tree, conflicts } = await mergeTrees(trees, { base, ours, theirs: tip.tree }, { withoutDrivers: true });
    if (tree === ours && conflicts.length === 0) return true;
  }
  return false;
}

export type Combined = { tip: Tip } | { conflicts: string[] };

/**
 * A commit, on no ref yet, that has all the waiting work and to which `head` can be fast-forwarded. It is a merge,
 * which keeps each commit as it was checked. The commits are replayed only if a merge would bring back what the user
 * has dropped.
 */
export async function combine(context: Context, waiting: Waiting, head: Head, branch: string): Promise<Combined> {
  const { refs, trees } = context;
  const { tip, fork, relation } = waiting;
  if (relation === 'ahead') return { tip };
  if (relation === 'rewritten') return replay(context, waiting.commits, head);
  const { tree, conflicts } = await mergeTrees(trees, {
    base: await refs.treeOf(fork),
    ours: head.tree,
    theirs: tip.tree,
  });
  if (conflicts.length > 0) return { conflicts };
  return { tip: await writeCommit(context, tree, [head.commit, tip.commit], `Merge branch '${branch}'`) };
}

async function replay(context: Context, commits: readonly LoggedCommit[], head: Head): Promise<Combined> {
  const { refs, trees } = context;
  let onto: Pick<Head, 'commit' | 'tree'> = head;
  for (const { id, parents, message, author } of commits) {
    const [base, theirs] = await Promise.all([refs.treeOf(parents[0] ?? null), refs.treeOf(id)]);
    const { tree, conflicts } = await mergeTrees(trees, { base, ours: onto.tree, theirs });
    if (conflicts.length > 0) return { conflicts };
    if (tree !== onto.tree || !onto.commit) onto = await writeCommit(context, tree, [onto.commit], message, author);
  }
  if (!onto.commit) throw new Error('There was nothing to replay');
  return { tip: { commit: onto.commit, tree: onto.tree } };
}
