/**
 * All that the charts need from the outside world. The host supplies the real things; tests script them.
 * An expected failure is a value. A port throws `CloopError` only for what no retry of the task could mend.
 */

import type { Readable } from 'node:stream';
import type { Env } from '../state/model/common/values.ts';
import type { Secret } from '../state/model/config/secrets.ts';
import type { Check, ProjectCheck, Verdict } from '../state/model/plan/check.ts';
import type { UserNotes } from '../state/model/plan/remarks.ts';
import type { Project } from '../state/model/project.ts';
import type { Change, FileChange, Outside } from '../state/model/proof/change.ts';
import type { Reviewer } from '../state/model/proof/reviewer.ts';
import type { Parse } from '../state/model/proof/syntax.ts';
import type { TestRun } from '../state/model/proof/test-results.ts';
import type { Attempt, AttemptVerdicts, JournalEvent } from '../state/model/run/journal.ts';
import type { Learning, Pattern } from '../state/model/run/learning.ts';
import type { Mark } from '../state/model/run/saved-work.ts';
import type { Toolbox } from '../state/model/run/tool.ts';
import type { Price, Usage } from '../state/model/run/usage.ts';
import type { Transition, Update } from '../state/model/transitions/update.ts';

/** A profile's name goes wherever these say `backend`. */
export interface Ports {
  store: Store;
  library: Library;
  learnings: Learnings;
  /** With no model named, the one that the config gives that backend. */
  supervisor(choice: SupervisorChoice): Supervisor;
  workers: Workers;
  /** Who pays for this backend. Never rejects. */
  billing(backend: string): Promise<Billing>;
  /** The config's prices, and failing those the list's. */
  prices(backend: string): Promise<PriceList>;
  repository: Repository;
  /** With a pane, output goes there as it comes. Once `signal` aborts, it rejects as soon as the check is gone. */
  runCheck(exec: Executor, check: Check, pane: string | undefined, signal: AbortSignal): Promise<CheckResult>;
  /** The same for a hook or a tool, which has no tests and runs exactly as it is written. */
  runCommand(
    exec: Executor,
    command: Check,
    pane: string,
    signal: AbortSignal,
    env: Env,
  ): Promise<Omit<Verdict, 'tree'>>;
  parse: Parse;
  panes: TaskPanes;
  /** The project's checks as they stand in this folder: the configured ones, or else those detected now. */
  projectChecks(dir: string): ProjectCheck[];
  /** Ends whatever a dead host left running. Resolves with the time it all ended, if that is known. */
  sweep(): Promise<Date | null>;
  /** Ends every box. */
  closeBoxes(): Promise<void>;
  /** Someone has a client attached. */
  isAttended(): boolean;
  redact(text: string): string;
  /** The user's secrets, as they are now. */
  secrets(): Promise<Secret[]>;
  now(): Date;
}

export type CheckResult = Omit<Verdict, 'tree' | 'tests'> & { tests: TestRun | null };

// The record

/** Every write but a deferred update is on disk when the call returns. */
export interface Store {
  project(): Project;
  /** Applies one of the model's transitions: saves the next state of the project, then journals its events. */
  update<Args extends unknown[], Result extends Update>(transition: Transition<Args, Result>, ...args: Args): Result;
  /** Journals an event that changes nothing. */
  note(event: JournalEvent): void;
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
  /** How many of them were written to it, where that has a price of its own. */
  cache_write_tokens?: number;
  /** Calls whose tokens the server never reported. They are not in `usage`, and stay unpriced whatever the price. */
  unreported_calls?: number;
}

/** The price of a call with this much input. Undefined if there is none. */
export type PriceList = (model: string | undefined, input_tokens: number) => Price | undefined;

/** Told all that has been used so far, whenever a model call has added to it. */
export type OnSpend = (spend: Spend) => void;

export interface Prompt {
  /** The whole text. */
  prompt: string;
  /** The sections with which it begins, in order. Other calls begin with them too, so each is worth caching. */
  shared?: readonly string[];
}

export interface SupervisorRequest extends Prompt {
  purpose: string;
  /** The JSON Schema of the reply. Properties may be optional. */
  schema: Record<string, unknown>;
  /** The folder to read, if it is not the project's own. */
  dir?: string;
  onSpend?: OnSpend;
}

/** `text` is whatever the model said, even if it was cut off; the caller extracts and validates it. */
export type SupervisorReply = Spend & ({ text: string } | { refusal: Refusal });

export interface Supervisor {
  /** Such as `claudecode` or `anthropic (claude-opus-4-6)`. */
  readonly label: string;
  /** Its replies carry a cost, and not only tokens. */
  readonly reportsCost: boolean;
  /** Once `signal` aborts, it rejects as soon as all that it started is gone. */
  ask(request: SupervisorRequest, signal: AbortSignal): Promise<SupervisorReply>;
}

export type Claim =
  | { kind: 'done' | 'failed'; summary: string }
  /** `context` is what the worker said before it asked. */
  | { kind: 'question'; question: string; context?: string };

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

export interface WorkerRequest {
  task: { id: number; title: string };
  attempt: number;
  /** It is only to look. cloop compares the files afterwards, whether or not the worker can be held to that. */
  read_only?: boolean;
  prompt: string;
  pane: string;
  /** Added to the environment of its programs. */
  env: Env;
  /** See `Checkout.showAsWorktree`. */
  showAsWorktree(): Promise<() => void>;
  /** One line on what the worker is doing now. */
  onActivity(text: string): void;
  /** Null once the worker no longer waits for the user. */
  onWaiting(wait: Wait | null): void;
  onSpend?: OnSpend;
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

export interface Worker {
  /** The backend or profile, such as `claudecode`. */
  readonly name: string;
  /** Such as `claudecode (sonnet, headless)`. */
  readonly label: string;
  /** What it may do unasked, in a few words. */
  readonly permissions: string;
  /** It runs headless, and heeds `WorkerJob.takeover`. */
  readonly canTakeOver: boolean;
  /** Its results carry a cost, and not only tokens. */
  readonly reportsCost: boolean;
  /** It calls `WorkerJob.onSpend` after each model call. Otherwise what it used is known only at its end. */
  readonly reportsAsItGoes: boolean;
  /** `env` is what the project adds to its environment. Never rejects. */
  billing(env?: Env): Promise<Billing>;
  /** Resolves, aborted or not, only when the worker and all that it started are gone. */
  run(request: WorkerRequest, exec: Executor, signal: AbortSignal): Promise<WorkerResult>;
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

// Execution

export interface ProgramRequest {
  argv: readonly string[];
  cwd: string;
  /** Added to cloop's own environment. Undefined removes a variable. */
  env?: Env;
  /** Without it, stdin is closed. */
  input?: string | Readable;
  timeout_ms: number;
  /** What it may also write to in the sandbox. */
  writable?: readonly string[];
  /** Shows the output live. */
  pane?: string;
  /** These get the output as it comes, unredacted. */
  onStdout?(text: string): void;
  onStderr?(text: string): void;
}

export interface ProgramResult {
  /** Null if it could not start, timed out or died of a signal; `problem` then says which. */
  exit_code: number | null;
  problem: string | null;
  /** Up to 32 MB of it, unchanged. */
  stdout: string;
  /** Both streams in order of arrival: plain text, redacted, and trimmed in the middle. */
  output: string;
  duration_ms: number;
}

export interface PtyRequest {
  argv: readonly string[];
  cwd: string;
  /** Added to cloop's own environment. Undefined removes a variable. */
  env?: Env;
  /** Takes the program's output in place of the pane, for one whose output has to be translated first. */
  onOutput?(data: string): void;
  /** Called whenever the program has printed something. */
  onSound?(): void;
}

export interface PtyProcess {
  /** Resolves when its last output has been shown and its whole family is gone. */
  readonly exited: Promise<{ exit_code: number | null; signal: number | null }>;
  write(input: string): void;
  /** Ends it and its family. Resolves with `exited`. */
  end(): Promise<void>;
}

/** Starts programs for one workspace. Workers, checks, the set-up and commit hooks start in no other way. */
export interface Executor {
  /** The project's folder. In a box, this and the lent folders are translated to and from its own paths. */
  readonly dir: string;
  /** What it adds to the environment of every program. */
  readonly env: Env;
  readonly sandboxed: boolean;
  /** Set if its programs run in a box: a container, or a job on a cluster. */
  readonly remote?: Remote;
  /**
   * Runs a program without a terminal, and ends what it leaves behind. Once aborted, it rejects when all is gone. The
   * set-up and commit hooks are `housekeeping`: they run outside the sandbox, and without the project's secrets.
   */
  run(request: ProgramRequest & { housekeeping?: boolean }, signal: AbortSignal): Promise<ProgramResult>;
  /** Runs a program in a PTY joined to a pane. In the sandbox it may also write to `writable`. */
  spawnTerminal(pane: string, request: PtyRequest & { writable?: readonly string[] }): PtyProcess;
  /** Where a program is, on the PATH that its programs get. */
  which(name: string): Promise<string | null>;
  /** Lends `body` a private folder outside the workspace, for the files that one program is handed or hands back. */
  withFolder<T>(body: (folder: string) => Promise<T>): Promise<T>;
  /** Null if there is none. Rejects for anything but a file of at most `maxBytes`. */
  readFile(path: string, maxBytes: number): Promise<string | null>;
  writeFile(path: string, text: string): Promise<void>;
  /** Resolves when all that it started is gone. */
  stopAll(): Promise<void>;
}

export interface Remote {
  /** The box sees the workspace itself. Otherwise it has a copy, without the packages. */
  readonly sharesFiles: boolean;
  /** Aborts with a `LostBox`, with which `run` then rejects. The workspace keeps what was last fetched. */
  readonly lost: AbortSignal;
  /** Starts a box, unless a sound one is there. Gives its name, and that of what it is made from. */
  ready(signal: AbortSignal): Promise<{ box: string; image: string }>;
  /** Until the next `ready`, the box may be ended to make room. */
  rest(): void;
  /** For a path that travels where no translation looks, as on a program's stdin. */
  pathOf(path: string): string;
}

// Files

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

export interface Collected extends CaughtUp {
  /** What was undone or put back, for the user to hear. */
  notes: string[];
  /** Why no commit could hold all that the worker did. */
  uncommittable?: string;
  /** In a workspace it has been undone. */
  outside?: Outside;
}

export interface EarlierWork {
  change: Change;
  /** It was left in the user's files rather than shelved. */
  applied: boolean;
  /** Entangled edits count as the task's. */
  adopt: boolean;
}

export type Merged = { kind: 'merged'; change: Change } | { kind: 'conflict'; files: string[] };

export interface Stacking {
  /** A tree that is expected to land first, and stands in for what has landed. No commit can be made on it. */
  onto: string | null;
  /** The change to merge if the base is to be another than that which it has now. */
  unmerged: Change;
  /** Called before the files are written, which can take long. */
  onMerged(tree: string): void;
}

/** With any but `committed`, nothing has landed. */
export type Committed =
  /** `commit` is null when the branch already held all of the change, or the run makes no commits. */
  | { kind: 'committed'; commit: string | null }
  /** The branch has moved since the change was merged onto it. */
  | { kind: 'outdated' }
  /** A hook edited the files, which now hold `change`. */
  | { kind: 'rewritten'; change: Change; output: string }
  /** A hook said no to the change. */
  | { kind: 'rejected'; output: string }
  /** A hook said no for a reason that no other change would mend. `broken`: it could not run. */
  | { kind: 'refused'; cause: 'message' | 'branch' | 'broken'; output: string }
  /** The change cannot be told apart from the user's uncommitted changes in these files. */
  | { kind: 'conflict'; files: string[] };

/**
 * The files that a task works on: a worktree, or the user's own. `ref` is a private git ref under which every state
 * of the change is saved, each on top of the last, so that none is ever lost.
 */
export interface Checkout {
  readonly dir: string;
  /** For a worker's programs alone. They mark what it does with git as its own. */
  readonly workerEnv: Env;
  /** Takes a task's base, and puts its earlier work on it. What the user did in the meantime goes to the base. */
  open(ref: string, earlier: EarlierWork | null, pane: string, signal: AbortSignal): Promise<Opened>;
  /** Just before a worker starts. Edits since the last attempt go to the base. */
  begin(ref: string, change: Change): Promise<CaughtUp & { mark: Mark }>;
  /**
   * Until the function that it returns is called, git here is that of the user's repository. It is for the moment in
   * which an agent CLI starts and asks whether it trusts that repository.
   */
  showAsWorktree(): Promise<() => void>;
  /** Once the worker is gone. Takes its commits for edits, and puts back what it wiped of the user's. */
  collect(ref: string, mark: Mark): Promise<Collected>;
  /** Installs what a change has removed or now calls for. Null if that went well, and otherwise what went wrong. */
  installDependencies(change: Change, pane: string, signal: AbortSignal): Promise<string | null>;
  /** Brings the checkout up to date with all that has landed, and returns its tree. */
  latest(pane: string, signal: AbortSignal): Promise<string>;
  /** If `latest` had to merge the user's new commits with work that waits, this lands that merge and says so. */
  landLatest(): Promise<boolean>;
  /** Runs `body` with the files turned from tree `from` into tree `to`, and turns them back, even after a crash. */
  withTree<T>(from: string, to: string, body: () => Promise<T>): Promise<T>;
  /** `tree`, with its files as they are now. New files do not count. */
  current(tree: string): Promise<string>;
  /** Undoes a check's edits, which have made `left` of `tree`. Among the user's own files they may be the user's, and stay. */
  putBack(left: string, tree: string): Promise<void>;
  /** Makes a check's edits part of a change, whose tree was `from`. */
  takeIn(ref: string, from: string, change: Change): Promise<void>;
  /** The user's uncommitted files that are part of this base. */
  uncommitted(base: string): Promise<string[]>;
  /** What a check failed for want of, and the remedy. Null if it failed on its merits. */
  missing(verdict: Verdict): string | null;
  /**
   * Moves the change onto all that has landed since its base, and leaves the files so. In place nothing else lands,
   * so it comes back as it is. After a conflict the files are untouched.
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
  /** They do start from those. */
  readonly fromFiles: boolean;
  /** That of a slot, counted from 0. It is made when first opened. */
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
  /** Asking never moves anything. */
  pending(): Promise<Pending>;
  /** Brings what waits to the branch on which the run began, and merges it with the user's uncommitted edits. */
  deliver(): Promise<Delivered>;
  /** Makes the branch that the user is on the one to deliver to, unless work still waits for another. */
  aimAtHead(): Promise<void>;
}

export interface Repository {
  /** The user's own checkout. */
  userCheckout(): Workspace;
  /** Reads the user's checkout, and changes nothing in it. */
  workspaces(request: WorkspacesRequest, signal: AbortSignal): Promise<Workspaces>;
  /** A workspace that holds `tree`, for what a run in place must not try on the user's files, or for the user to try. */
  spare(tree: string, pane: string, signal: AbortSignal, slot?: number): Promise<Workspace>;
  delivery(branch: string): Delivery;
  /** A name for a run's branch that no branch has yet. */
  newBranchName(stem: string): Promise<string>;
  /** The user's uncommitted files. It is safe beside a running host. */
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
  /** Some file of the user's last commit holds this line, or part of a line. */
  isCommitted(text: string): Promise<boolean>;
  /** Null if the file is absent or is not text. */
  readFile(tree: string, path: string): Promise<string | null>;
  /** A copy of `tree` in which each path has the given text, or is as in another tree. Null, or absence there, removes it. */
  editTree(tree: string, edits: readonly TreeEdit[]): Promise<string>;
  listTree(tree: string): Promise<string[]>;
  /** The project's files as they are now, tracked or not, less the ignored ones. */
  listFiles(): Promise<string[]>;
  /** Those of them that hold this text. */
  filesMentioning(text: string): Promise<string[]>;
  /** The text of a file in the project's folder. Null if it is absent, is not text or lies outside. */
  readWorkingFile(path: string): Promise<string | null>;
}

export type TreeEdit = { path: string; text: string | null } | { path: string; from: string };
