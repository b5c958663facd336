/** Undoes what a worker did to HEAD, the branches and the stash. Git's reflogs say who did what. */

import { statSync } from 'node:fs';
import { join } from 'node:path';
import { listSome } from '../../../state/model/common/text.ts';
import type { Context } from '../context.ts';
import type { GitStateBefore, Start } from '../plumbing/attempt.ts';
import type { Git } from '../plumbing/git.ts';
import { branchName, CLOOP_IDENTITY, type Head } from '../plumbing/refs.ts';
import { type ReflogEntry, readReflog, resetTargetIn } from '../plumbing/worker-reset.ts';

const STASH = 'refs/stash';
const REASON = "undo a worker's commits";

type Tips = GitStateBefore['tips'];
type Stash = GitStateBefore['stashes'][number];

interface Move {
  ref: string;
  from: string;
  to: string | null;
}

/** What is to be undone. Working it out changes nothing. */
export interface UndoPlan {
  found: Head;
  /** Where HEAD belongs: where it was, unless the user has moved it. */
  head: Head;
  movesHead: boolean;
  moves: Move[];
  stashes: { drop: Stash[]; restore: Stash[] };
  /** The commit that the worker reset to or checked out, if it was someone else's. */
  resetTarget: string | null;
  /** Commits to keep reachable, since no branch may hold them afterwards. */
  keep: string[];
  notes: string[];
}

/** What `WorkerGitUndo` will compare with. `gitDir` is that of the checkout in which the worker runs. */
export async function readTips(
  context: Context,
  gitDir: string,
): Promise<Pick<GitStateBefore, 'tips' | 'stashes' | 'reflog'>> {
  const tips = await listTips(context);
  const stashes = tips[STASH] ? await readReflog(context.git, STASH) : [];
  return { tips, stashes: stashes.map(({ commit, subject }) => ({ commit, subject })), reflog: reflogStamp(gitDir) };
}

/** It differs once anyone has moved HEAD, even if they have moved it back. */
function reflogStamp(gitDir: string): string | undefined {
  const stats = statSync(join(gitDir, 'logs', 'HEAD'), { throwIfNoEntry: false });
  return stats && `${stats.ino} ${stats.size}`;
}

async function listTips({ git }: Context): Promise<Tips> {
  const listing = await git.run(['for-each-ref', '--format=%(refname) %(objectname)', 'refs/heads', STASH]);
  return Object.fromEntries(listing ? listing.split('\n').map((line) => line.split(' ')) : []);
}

export class WorkerGitUndo {
  constructor(
    private readonly context: Context,
    private readonly git: Git,
    private readonly worker: string,
  ) {}

  /** With `userWasAway`, a missing stash entry is taken to have been removed by the worker. */
  async plan(start: Start, before: GitStateBefore | null, userWasAway: boolean): Promise<UndoPlan> {
    const [found, tips, reflog] = await Promise.all([
      this.context.refs.head(this.git),
      listTips(this.context),
      this.headHasStood(before) ? [] : readReflog(this.git, 'HEAD'),
    ]);
    // A branch that has not moved overall may still have lost a commit of the user's to the worker.
    const workerWasLast = reflog[0]?.mover === this.worker;
    const earlier = before?.tips ?? { ...tips, ...(start.branch && start.head ? { [start.branch]: start.head } : {}) };
    const moves = await this.planMoves(earlier, tips, workerWasLast ? found.branch : null);
    const settled = (ref: string): string | null => {
      const move = moves.find((candidate) => candidate.ref === ref);
      return move ? move.to : (tips[ref] ?? null);
    };

    const stirred = workerWasLast || found.commit !== start.head || found.branch !== start.branch;
    const head = stirred ? await this.placeHead(start, found, reflog, earlier, settled) : found;
    const moved = head.commit !== found.commit || head.branch !== found.branch;
    const stashes = await this.planStashes(tips, userWasAway ? (before?.stashes ?? []) : []);
    const deleted = Object.entries(earlier).flatMap(([ref, commit]) => (tips[ref] ? [] : [commit]));
    const keep = [...moves.map(({ from }) => from), ...stashes.drop.map(({ commit }) => commit), ...deleted];
    if (moved && found.commit) keep.push(found.commit);
    if (start.head && head.commit !== start.head) keep.push(start.head);

    const others = moves.filter(({ ref }) => ref !== head.branch && ref !== found.branch);
    const notes = [
      moved && 'The worker committed or moved HEAD. HEAD is back where it was, and the edits count as its change.',
      others.length > 0 && `Undid what the worker did to branch ${listSome(others.map(({ ref }) => branchName(ref)))}.`,
      stashes.drop.length + stashes.restore.length > 0 && 'The worker used git stash. The stash is as it was.',
      (await this.isBuried(start, head)) &&
        'A commit by the worker stays in the history, because yours is on top of it.',
    ].filter((note) => note !== false);
    return {
      found,
      head,
      movesHead: moved,
      moves,
      stashes,
      resetTarget: moved ? resetTargetIn(reflog, this.worker) : null,
      keep,
      notes,
    };
  }

  async apply({ found, head, moves, stashes }: UndoPlan): Promise<void> {
    const { git } = this;
    const options = { env: CLOOP_IDENTITY.COMMITTER };
    const reason = ['-m', `cloop: ${REASON}`];
    if (head.branch === null) {
      const stirred = found.branch !== null || found.commit !== head.commit;
      if (stirred && head.commit) await git.run(['update-ref', '--no-deref', ...reason, 'HEAD', head.commit], options);
    } else if (head.branch !== found.branch) {
      // Fails, as it should, unless the worker deleted the branch.
      if (head.commit) await git.attempt(['update-ref', ...reason, head.branch, head.commit, ''], options);
      await git.run(['symbolic-ref', ...reason, 'HEAD', head.branch], options);
    }
    if (moves.length + stashes.drop.length + stashes.restore.length === 0) return;
    await this.context.queue(async () => {
      for (const { ref, from, to } of moves) {
        const elsewhere = ref !== head.branch && (await this.context.refs.checkoutOf(ref));
        if (!elsewhere) await this.context.refs.move(ref, from, to, REASON, git);
      }
      for (const stash of stashes.drop) {
        const position = (await readReflog(git, STASH)).findIndex(({ commit }) => commit === stash.commit);
        if (position >= 0) await git.run(['stash', 'drop', '--quiet', `stash@{${position}}`]);
      }
      for (const { commit, subject } of stashes.restore.toReversed()) {
        await git.run(['stash', 'store', '--quiet', '-m', subject, commit], options);
      }
    });
  }

  private headHasStood(before: GitStateBefore | null): boolean {
    const { gitDir } = this.git;
    return gitDir !== undefined && before?.reflog !== undefined && before.reflog === reflogStamp(gitDir);
  }

  private async planMoves(earlier: Tips, tips: Tips, suspect: string | null): Promise<Move[]> {
    const moves: Move[] = [];
    for (const [ref, from] of Object.entries(tips)) {
      if (ref === STASH || (from === earlier[ref] && ref !== suspect)) continue;
      const to = await this.lastNotByWorker(await readReflog(this.git, ref), earlier[ref] ?? null, from);
      if (to !== from) moves.push({ ref, from, to });
    }
    return moves;
  }

  /** Where the ref was last left by anyone but the worker. Without a reflog, this is worked out from the commits. */
  private async lastNotByWorker(reflog: ReflogEntry[], before: string | null, now: string): Promise<string | null> {
    const stands = ({ commit, mover, committer }: ReflogEntry): boolean =>
      mover !== this.worker || (commit === before && committer === this.worker);
    if (reflog[0]?.commit === now) return reflog.find(stands)?.commit ?? before;
    const commits = await this.commitsBetween(before, now);
    if (commits.length === 0) return now;
    return commits.find(({ committer }) => committer !== this.worker)?.commit ?? before;
  }

  private async placeHead(
    start: Start,
    found: Head,
    reflog: ReflogEntry[],
    earlier: Tips,
    settled: (ref: string) => string | null,
  ): Promise<Head> {
    const at = async (branch: string | null, commit: string | null): Promise<Head> => ({
      branch,
      commit,
      tree: commit === found.commit ? found.tree : await this.context.refs.treeOf(commit),
    });
    if (start.slot !== null) return at(null, start.head);

    const { branch } = found;
    const was = branch ? (earlier[branch] ?? null) : start.head;
    const commit = branch ? settled(branch) : found.commit && (await this.lastNotByWorker(reflog, was, found.commit));
    const arrival = reflog.find(({ subject }) => subject.startsWith('checkout: '));
    const userCameHere =
      branch !== null && arrival?.mover !== this.worker && arrival?.subject.endsWith(` to ${branchName(branch)}`);
    const userDetached = branch === null && reflog.length > 0 && reflog[0]?.mover !== this.worker;
    if (branch === start.branch || commit !== was || userCameHere || userDetached) return at(branch, commit);
    return at(start.branch, (start.branch && settled(start.branch)) ?? start.head);
  }

  private async planStashes(tips: Tips, expected: Stash[]): Promise<UndoPlan['stashes']> {
    const entries = tips[STASH] ? await readReflog(this.git, STASH) : [];
    return {
      drop: entries.filter(({ committer }) => committer === this.worker),
      restore: expected.filter(({ commit }) => !entries.some((entry) => entry.commit === commit)),
    };
  }

  private async isBuried(start: Start, head: Head): Promise<boolean> {
    if (head.commit === null || head.commit === start.head) return false;
    return (await this.commitsBetween(start.head, head.commit)).some(({ committer }) => committer === this.worker);
  }

  /** Newest first. */
  private async commitsBetween(from: string | null, to: string): Promise<{ commit: string; committer: string }[]> {
    const log = await this.git.run(['log', '--first-parent', '--format=%H %ce', from ? `${from}..${to}` : to, '--']);
    return (log ? log.split('\n') : []).map((line) => {
      const [commit = '', committer = ''] = line.split(' ');
      return { commit, committer };
    });
  }
}
