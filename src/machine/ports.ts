/**
 * All that the charts need from the outside world. The host supplies the real things; tests script them.
 * An expected failure is a value. A port throws `CloopError` only for what no retry of the task could mend.
 */

import type { Change, FileChange } from '../state/model/change.ts';
import type { Check, Verdict } from '../state/model/check.ts';
import type { Attempt, AttemptVerdicts, Happening } from '../state/model/journal.ts';
import type { Learning, Pattern } from '../state/model/learning.ts';
import type { UserNotes } from '../state/model/notes.ts';
import type { Mark } from '../state/model/progress.ts';
import type { Project } from '../state/model/project.ts';
import type { Reviewer } from '../state/model/reviewer.ts';
import type { Toolbox } from '../state/model/tool.ts';
import type { Usage } from '../state/model/usage.ts';

export interface Ports {
  store: Store;
  library: Library;
  learnings: Learnings;
  /** With no model named, the one that the config gives that backend. */
  supervisor(choice: SupervisorChoice): Supervisor;
  workers: Workers;
  /** Who pays for this backend. Never rejects. */
  billing(backend: string): Promise<Billing>;
  /** Its calls come with a cost, or the config has a price for its model. */
  isPriced(backend: string): boolean;
  repository: Repository<Workspace>;
  panes: TaskPanes;
  /** The project's checks as they stand in this folder: the configured ones, or else those detected now. */
  projectChecks(dir: string): Check[];
  /** Ends whatever a dead host left running. Resolves with the time it all ended, if that is known. */
  sweep(): Promise<Date | null>;
  redact(text: string): string;
  now(): Date;
}

// The record

/** Every write but `saveSoon` is on disk when the call returns. */
export interface Store {
  project(): Project;
  /** Saves the next state of the project, then journals what happened. */
  save(project: Project, ...happenings: Happening[]): void;
  /** For a step of a run that would simply be taken again after a crash. It reaches the disk with the next save, or soon. */
  saveSoon(project: Project): void;
  /** Saves an edit of the plan as its next version, with a history snapshot. */
  saveEdit(project: Project, author: string, reason: string): void;
  note(happening: Happening): void;
  userNotes(project: Project): UserNotes;
  notebook(name: 'checkpoint.md'): string;
  attempts(steps: readonly number[]): Attempt[];
  savePrompt(step: number, prompt: string): void;
  saveTerminalLog(step: number, log: string): void;
  saveVerdicts(step: number, verdicts: Omit<AttemptVerdicts, 'format'>): void;
  /** Call before a worker starts. The function it returns undoes what that worker did to `.cloop/`. */
  protect(options: { settings: boolean }): () => void;
  /** That undoing, for the settings, when the host died first. Files written after `endedAt` are the user's. */
  undoSettings(endedAt: Date | null): void;
  /** A thorough form of that undoing, for the end of a run. */
  audit(): void;
  subscribe(listener: (project: Project) => void): () => void;
}

/** What the user has added to the project. Each call reads the files as they are now. */
export interface Library {
  /** Throws if a file is unsound. `file` is its name without `.md`. */
  reviewers(folder: 'judges' | 'critics'): (Reviewer & { file: string })[];
  role(name: string, worker: string): string | null;
  /** The text of the project's spec, or null if it has none or the file is gone. */
  spec(project: Project): string | null;
  /** From the project's root. */
  readonly toolsDir: string;
  tools(): Toolbox;
  /** Puts the tools into a workspace. The function it returns brings back what was written there. */
  lendTools(dir: string): () => void;
}

/** The project's and the user's own, together. With learning off there are none. */
export interface Learnings {
  all(): Learning[];
  add(pattern: Pattern): Learning;
  /** Records the gates' ruling on an attempt that carried these, and returns those that it drops for not helping. */
  rate(ids: readonly string[], passed: boolean): Learning[];
}

// Models and workers

export interface SupervisorChoice {
  backend: string;
  model?: string;
}

/** A provider would not or could not serve us. It is nobody's fault in the task, so it spends no attempt. */
export interface Refusal {
  /** `auth`: needs a sign-in or credit. `limit`: a usage limit. `setup`: a missing binary, key or permission. */
  kind: 'auth' | 'limit' | 'setup' | 'unavailable';
  /** The cause and the next step. */
  message: string;
  retry_at?: string;
}

/** What a call used, with as much as the provider tells for putting a price on it. */
export interface Spend {
  usage: Usage;
  /** The model that did most of the work. */
  model?: string;
  /** How many of the input tokens were read from the cache. */
  cached_tokens?: number;
}

export interface SupervisorRequest {
  purpose: string;
  prompt: string;
  /** The JSON Schema of the reply. Properties may be optional. */
  schema: Record<string, unknown>;
  /** The folder to read, if it is not the project's own. */
  dir?: string;
}

/** `text` is whatever the model said, even if it was cut off; the caller extracts and validates it. */
export type SupervisorReply = Spend & ({ text: string } | { refusal: Refusal });

export interface Supervisor {
  /** Such as `claudecode` or `anthropic (claude-opus-4-6)`. */
  readonly label: string;
  /** Once `signal` aborts, it rejects as soon as all that it started is gone. */
  ask(request: SupervisorRequest, signal: AbortSignal): Promise<SupervisorReply>;
}

export type Claim =
  { kind: 'done'; summary: string } | { kind: 'failed'; summary: string } | { kind: 'question'; question: string };

export type WorkerEnding =
  /** It finished its turn cleanly. The claim is read from `text`, its final message and nothing else. */
  | { kind: 'message'; text: string; denied_tools: string[] }
  /** It gave a structured result, or an exit code that stands for one. */
  | { kind: 'claim'; claim: Claim }
  | { kind: 'crashed'; message: string }
  | { kind: 'refused'; refusal: Refusal }
  /** The signal aborted it. */
  | { kind: 'stopped' };

export interface WorkerResult extends Spend {
  ending: WorkerEnding;
  exit_code: number | null;
}

/** `dialog`: at one of its own, or interrupted. `held`: its turn is over, but the user still has the keyboard. */
export type Wait = 'dialog' | 'held';

export interface WorkerJob {
  task: { id: number; title: string };
  attempt: number;
  /** It is only to look. cloop compares the files afterwards, whether or not the worker can be held to that. */
  read_only?: boolean;
  prompt: string;
  pane: string;
  /** One line on what the worker is doing now. */
  onActivity(text: string): void;
  /** Null once the worker no longer waits for the user. */
  onWaiting(wait: Wait | null): void;
  /**
   * An id from `onConversation`, to continue with `prompt` as the next message. A fresh conversation starts instead if
   * that one is gone, or was held with another worker or in another folder.
   */
  conversation?: string | null;
  /** Called as soon as the conversation has an id, and again if that changes. */
  onConversation?(id: string): void;
  /** Stops a headless worker and reopens its conversation in its own UI, in the same pane. See `canTakeOver`. */
  takeover?: AbortSignal;
}

/** Which account pays for a worker. */
export interface Billing {
  route: 'subscription' | 'api' | 'unknown';
  /** Such as `the API key in ANTHROPIC_API_KEY, which overrides any subscription`. */
  text: string;
}

/** Where a process runs: its folder, and the variables to add to its environment. */
export interface Site {
  readonly dir: string;
  readonly env: Readonly<Record<string, string>>;
  /** Present when the sandbox is on. Every worker and check must then be started through it. */
  readonly confine?: Confine;
}

/** Turns a command into one that runs in the sandbox. It may write to the site's folder, and to `writable`. */
export type Confine = (argv: readonly string[], writable?: readonly string[]) => string[];

export interface Worker {
  /** The backend, such as `claudecode`. */
  readonly name: string;
  /** Such as `claudecode (sonnet, headless)`. */
  readonly label: string;
  /** What it may do unasked, in a few words. */
  readonly permissions: string;
  /** It runs headless, and heeds `WorkerJob.takeover`. */
  readonly canTakeOver: boolean;
  /** Its results carry a cost, and not only tokens. */
  readonly reportsCost: boolean;
  /** `env` is what its sites add to the environment. Never rejects. */
  billing(env?: Site['env']): Promise<Billing>;
  /** Resolves, aborted or not, only when the worker and all that it started are gone. */
  run(job: WorkerJob, site: Site, signal: AbortSignal): Promise<WorkerResult>;
}

export interface Workers {
  /** The worker of that name, or the project's own for null. Throws if it is unknown or not set up. */
  get(name: string | null): Worker;
}

/** One terminal per lane, shared by its attempts and their checks. */
export interface TaskPanes {
  open(pane: string): void;
  /** Prints a line of cloop's own. */
  say(pane: string, text: string): void;
  /** What the pane has shown since the last `restartLog`, bounded: with its colours, and as plain text. */
  log(pane: string): Promise<{ styled: string; text: string }>;
  restartLog(pane: string): void;
  /** Nothing more will run in it. */
  close(pane: string): void;
}

// Git

export type Opened =
  | { kind: 'ready'; change: Change }
  /** The earlier change no longer applies. `change` is a fresh, empty one. */
  | { kind: 'conflict'; change: Change; files: string[] }
  /** The user edited lines that the earlier change wrote. Nothing was touched; `diff` shows their edits. */
  | { kind: 'entangled'; files: string[]; diff: string };

export interface CaughtUp {
  change: Change;
  /** Its base has taken in a commit or an edit, and not just the new files that checks leave. */
  edited?: boolean;
}

export interface EarlierWork {
  change: Change;
  /** It was left in the user's files rather than shelved. */
  applied: boolean;
  /** Entangled edits count as the task's. */
  adopt: boolean;
}

export type Merged = { kind: 'merged'; change: Change } | { kind: 'conflict'; files: string[] };

export type Committed =
  /** `commit` is null when the branch already held all of the change. */
  | { kind: 'committed'; commit: string | null }
  /** A hook said no. Nothing was committed. */
  | { kind: 'rejected'; output: string }
  | { kind: 'conflict'; files: string[] };

/**
 * The files that a task works on: the user's own, or a worktree. `ref` is a private git ref under which every state
 * of the change is saved, each on top of the last, so that none is ever lost.
 */
export interface Checkout extends Site {
  readonly kind: 'in_place' | 'worktree';
  /** Takes a task's base, and puts its earlier work on it. What the user did in the meantime goes to the base. */
  open(ref: string, earlier: EarlierWork | null, pane: string, signal: AbortSignal): Promise<Opened>;
  /** Just before a worker starts. Edits since the last attempt go to the base. */
  begin(ref: string, change: Change): Promise<CaughtUp & { mark: Mark }>;
  /** Once it is gone. Folds back its commits and puts back what it wiped of the user's; `notes` say so. */
  collect(ref: string, mark: Mark): Promise<CaughtUp & { notes: string[] }>;
  /** Brings the checkout up to date with all that has landed, and returns its tree. */
  latest(pane: string, signal: AbortSignal): Promise<string>;
  /** Runs `body` with the files turned from tree `from` into tree `to`, and turns them back, even after a crash. */
  withTree<T>(from: string, to: string, body: () => Promise<T>): Promise<T>;
  /** The user's uncommitted files that are part of this base. Always empty in a worktree. */
  uncommitted(base: string): Promise<string[]>;
  /** The folders, such as `node_modules`, that the user has, that are missing here, and that this check failed without. */
  missingPackages(verdict: Verdict): string[];
  /**
   * Moves the change onto all that has landed since its base, and leaves the files so. In place nothing else lands,
   * so it comes back as it is. After a conflict the files are untouched.
   */
  merge(ref: string, change: Change, pane: string, signal: AbortSignal): Promise<Merged>;
  /** One commit holding only the change, with the repository's hooks. `signal` stops the hooks, never half a commit. */
  commit(change: Change, message: string, pane: string, signal: AbortSignal): Promise<Committed>;
}

/** A checkout, and the way to run things there. */
export interface Workspace extends Checkout {
  runWorker(worker: Worker, job: WorkerJob, signal: AbortSignal): Promise<WorkerResult>;
  /** Output goes to the pane as it comes. Once `signal` aborts, it rejects as soon as the check is gone. */
  runCheck(check: Check, pane: string, signal: AbortSignal, env?: Site['env']): Promise<Omit<Verdict, 'tree'>>;
}

export interface Survey {
  /** The folder is no repository, so its history is kept in a private git directory. */
  private: boolean;
  uncommitted: string[];
}

/** `waiting` counts the commits on the run's branch that the user's branch lacks, and `reason` says why. */
export type Followed = { waiting: 0 } | { waiting: number; reason: string };

export interface Repository<C extends Checkout = Checkout> {
  survey(): Promise<Survey>;
  inPlace(): C;
  /** The worktree of a slot, counted from 0, whose tasks land on `branch`. It is made when first opened. */
  worktree(slot: number, branch: string): C;
  /** Fast-forwards the user's branch to the run's, if that touches none of their uncommitted changes. */
  follow(branch: string): Promise<Followed>;

  /** Takes a change out of the user's files and keeps their own edits. `kept` lists files where the two are entangled. */
  shelve(ref: string, change: Change): Promise<{ files: string[]; kept: string[] }>;
  /** Puts a shelved change into the user's files. After a conflict they are untouched. */
  unshelve(ref: string, change: Change): Promise<Merged>;

  /** After a crash: undoes a `withTree` that was cut short, and clears the git locks that we left. */
  recover(): Promise<void>;
  /** `collect` for an attempt whose host died. Files written after `endedAt`, if known, are the user's. */
  salvage(ref: string, mark: Mark, endedAt: Date | null): Promise<{ change: Change; notes: string[] }>;
  /** The commit with this trailer on HEAD or `branch`. If there is one, the user's index is updated for its paths. */
  findCommit(trailer: string, branch: string | null): Promise<string | null>;

  changedFiles(change: Change): Promise<FileChange[]>;
  /** A unified diff without colour, of all files or of `paths`. */
  diff(change: Change, paths?: readonly string[]): Promise<string>;
  /** Null if the file is absent or is not text. */
  readFile(tree: string, path: string): Promise<string | null>;
  /** A copy of `tree` in which each path has the given text, or is as in another tree (absent if absent there). */
  editTree(tree: string, edits: readonly TreeEdit[]): Promise<string>;
  listTree(tree: string): Promise<string[]>;
  /** The project's files as they are now, tracked or not, less the ignored ones. */
  listFiles(): Promise<string[]>;
  /** The text of a file in the project's folder. Null if it is absent, is not text or lies outside. */
  readWorkingFile(path: string): Promise<string | null>;
}

export type TreeEdit = { path: string; text: string } | { path: string; from: string };
