/** Workspaces, commits and the repository. */

import type { Env } from '../../state/model/common/values.ts';
import type { Verdict } from '../../state/model/plan/check.ts';
import type { Change, FileChange, Outside } from '../../state/model/proof/change.ts';
import type { Mark } from '../../state/model/run/saved-work.ts';
import type { Executor } from './execution.ts';

export type Opened =
  | { kind: 'ready'; change: Change }
  /** The earlier change no longer applies. `change` is a fresh, empty one. */
  | { kind: 'conflict'; change: Change; files: string[] }
  /** The user edited lines that the earlier change wrote. Nothing was touched; `diff` shows their edits. */
  | { kind: 'entangled'; files: string[]; diff: string };

export interface CaughtUp {
  change: Change;
  /** The base has taken in a commit or an edit of the user's, and not just new files left by checks. */
  edited?: boolean;
}

export interface Collected extends CaughtUp {
  /** What was undone or restored, to be shown to the user. */
  notes: string[];
  /** Why no commit could hold all that the worker did. */
  uncommittable?: string;
  /** What the worker did to ignored files and packages. In a workspace it has been undone. */
  outside?: Outside;
}

export interface EarlierWork {
  change: Change;
  /** It was left in the user's files rather than shelved. */
  applied: boolean;
  /** Treat the user's edits to the task's lines as part of the task. */
  adopt: boolean;
}

export type Merged = { kind: 'merged'; change: Change } | { kind: 'conflict'; files: string[] };

export interface Stacking {
  /** A tree that is expected to land first, to merge onto instead of what has landed. No commit can be made on it. */
  onto: string | null;
  /** The worker's own change, from before any merge. It is used when the base is to change. */
  unmerged: Change;
  /** Called before the files are written, which can take long. */
  onMerged(tree: string): void;
}

/** With any kind but `committed`, nothing has landed. */
export type Committed =
  /** `commit` is null when the branch already held all of the change, or the run makes no commits. */
  | { kind: 'committed'; commit: string | null }
  /** The branch has moved since the change was merged onto it. */
  | { kind: 'outdated' }
  /** A hook edited the files, which now hold `change`. */
  | { kind: 'rewritten'; change: Change; output: string }
  /** A hook rejected the change. */
  | { kind: 'rejected'; output: string }
  /** A hook refused for a reason that editing the change would not fix. `broken`: the hook could not run. */
  | { kind: 'refused'; cause: 'message' | 'branch' | 'broken'; output: string }
  /** The change cannot be told apart from the user's uncommitted changes in these files. */
  | { kind: 'conflict'; files: string[] };

/**
 * The files that a task works on: a worktree, or the user's own. `ref` is a private git ref under which every state
 * of the change is saved, each on top of the last, so that none is ever lost.
 */
export interface Checkout {
  readonly dir: string;
  /** Variables for a worker's programs only. They mark its git commands, so that these can be undone. */
  readonly workerEnv: Env;
  /**
   * Sets up a task's base, and applies its earlier work. What the user did in the meantime becomes part of the base.
   */
  open(ref: string, earlier: EarlierWork | null, pane: string, signal: AbortSignal): Promise<Opened>;
  /** Call just before a worker starts. Edits since the last attempt become part of the base. */
  begin(ref: string, change: Change): Promise<CaughtUp & { mark: Mark }>;
  /**
   * Makes the workspace look like a worktree of the user's repository, until the returned function is called. An agent
   * CLI that trusts the user's repository then starts without asking again.
   */
  showAsWorktree(): Promise<() => void>;
  /**
   * Call once the worker is gone. Turns its commits into plain edits, and restores any of the user's files that it
   * wiped.
   */
  collect(ref: string, mark: Mark): Promise<Collected>;
  /** Installs the packages that the change needs or has removed. Returns null, or what went wrong. */
  installDependencies(change: Change, pane: string, signal: AbortSignal): Promise<string | null>;
  /** Brings the checkout up to date with all that has landed, and returns its tree. */
  latest(pane: string, signal: AbortSignal): Promise<string>;
  /** If `latest` had to merge the user's new commits with waiting work, this lands that merge and returns true. */
  landLatest(): Promise<boolean>;
  /** Runs `body` with the files switched from tree `from` to tree `to`, and switches them back, even after a crash. */
  withTree<T>(from: string, to: string, body: () => Promise<T>): Promise<T>;
  /** `tree` updated with the present contents of its files. New files are not included. */
  current(tree: string): Promise<string>;
  /** Undoes a check's edits, which turned `tree` into `left`. In place they may be the user's, so they stay. */
  putBack(left: string, tree: string): Promise<void>;
  /** Makes a check's edits part of a change, whose tree was `from`. */
  takeIn(ref: string, from: string, change: Change): Promise<void>;
  /** The user's uncommitted files that are part of this base. */
  uncommitted(base: string): Promise<string[]>;
  /** If a check failed because something is missing, names it and the remedy. Null for a real failure. */
  missing(verdict: Verdict): string | null;
  /**
   * Rebases the change onto all that has landed since its base, and checks out the result. In place nothing else lands,
   * so it is returned unchanged. After a conflict the files are untouched.
   */
  merge(ref: string, change: Change, pane: string, signal: AbortSignal, stacking?: Stacking): Promise<Merged>;
  /** Undoes every `merge` since `open`. `change` is as it was before them. */
  unmerge(ref: string, change: Change, pane: string, signal: AbortSignal): Promise<void>;
  /** One commit holding only the change, with the repository's hooks. `signal` stops the hooks, never half a commit. */
  commit(ref: string, change: Change, message: string, pane: string, signal: AbortSignal): Promise<Committed>;
}

export interface Workspace {
  readonly files: Checkout;
  readonly exec: Executor;
}

export interface WorkspacesRequest {
  /** The run's branch, on which finished work waits until it is delivered. */
  branch: string;
  /** Start from commits alone, without the user's uncommitted changes. */
  isolated: boolean;
  /** Without it, work is delivered as uncommitted changes. */
  commit: boolean;
}

/** The workspaces of one run. */
export interface Workspaces {
  /** The user's uncommitted files when they were opened, whether or not they start from those. */
  readonly uncommitted: readonly string[];
  /** The workspaces start from those uncommitted files. */
  readonly fromFiles: boolean;
  /** The workspace of a slot, counted from 0. It is created when first opened. */
  get(slot: number): Workspace;
}

/** Finished work that has not reached the user. */
export interface Pending {
  /** It is to arrive as commits, and not as uncommitted changes. */
  committed: boolean;
  /** Oldest first. Empty if nothing waits. */
  commits: { id: string; task_id: number | null }[];
}

export interface Delivered extends Pending {
  /** Why these commits still wait. Null if they have arrived. */
  obstacle: string | null;
}

export interface Delivery {
  /** Changes nothing. */
  pending(): Promise<Pending>;
  /** Brings the waiting work to the branch on which the run began, and merges it with the user's uncommitted edits. */
  deliver(): Promise<Delivered>;
  /** Makes the user's current branch the target of delivery, unless work still waits for another branch. */
  aimAtHead(): Promise<void>;
}

export interface Repository {
  /** The user's own checkout. */
  userCheckout(): Workspace;
  /** Reads the user's checkout, and changes nothing in it. */
  workspaces(request: WorkspacesRequest, signal: AbortSignal): Promise<Workspaces>;
  /**
   * An extra workspace that holds `tree`: for checks that must not run in the user's files, or for the user to try a
   * change.
   */
  spare(tree: string, pane: string, signal: AbortSignal, slot?: number): Promise<Workspace>;
  delivery(branch: string): Delivery;
  /** A name for a run's branch that no branch has yet. */
  newBranchName(stem: string): Promise<string>;
  /** The user's uncommitted files. It is safe to call while a host is running. */
  uncommitted(): Promise<string[]>;
  /** Whether the history, or commitlint, asks for Conventional Commits. */
  usesConventionalCommits(): Promise<boolean>;

  /** Takes a change out of the user's files and keeps their own edits. `kept` lists files where the two are entangled. */
  shelve(ref: string, change: Change): Promise<{ files: string[]; kept: string[] }>;
  /** Puts a shelved change into the user's files. After a conflict they are untouched. */
  unshelve(ref: string, change: Change): Promise<Merged>;

  /** After a crash: undoes a `withTree` that was cut short, and clears the git locks that we left. */
  recover(): Promise<void>;
  /** `collect` for an attempt whose host died. Files written after `endedAt`, if known, are the user's. */
  salvage(ref: string, mark: Mark, endedAt: Date | null): Promise<Collected>;
  /** Looks for a landing by its trailer, on HEAD and in the work that waits. Null if it did not happen. */
  findLanding(trailer: string, branch: string | null): Promise<{ commit: string | null } | null>;

  changedFiles(change: Change): Promise<FileChange[]>;
  /** A unified diff without colour, of all files or of `paths`. */
  diff(change: Change, paths?: readonly string[]): Promise<string>;
  /** For each file, the lines that the change adds to it. Binary files count as text here. */
  additions(change: Change): Promise<Map<string, string>>;
  /** Whether some file in the user's last commit holds this text. */
  isCommitted(text: string): Promise<boolean>;
  /** Null if the file is absent or is not text. */
  readFile(tree: string, path: string): Promise<string | null>;
  /** A copy of `tree` in which each path has the given text, or is as in another tree. Null, or absence there, removes it. */
  editTree(tree: string, edits: readonly TreeEdit[]): Promise<string>;
  listTree(tree: string): Promise<string[]>;
  /** The project's files as they are now, tracked or not, less the ignored ones. */
  listFiles(): Promise<string[]>;
  /** The project's files that hold this text. */
  filesMentioning(text: string): Promise<string[]>;
  /** The text of a file in the project's folder. Null if it is absent, is not text or lies outside. */
  readWorkingFile(path: string): Promise<string | null>;
}

export type TreeEdit = { path: string; text: string | null } | { path: string; from: string };
