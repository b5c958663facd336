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
  /** With no model named, it uses the backend's configured model. */
  supervisor(choice: SupervisorChoice): Supervisor;
  workers: Workers;
  /** Who pays for this backend. Never rejects. */
  billing(backend: string): Promise<Billing>;
  /** The config's prices, falling back to the built-in price list. */
  prices(backend: string): Promise<PriceList>;
  repository: Repository;
  /** With a pane, output goes there as it comes. Once `signal` aborts, it rejects as soon as the check is gone. */
  runCheck(exec: Executor, check: Check, pane: string | undefined, signal: AbortSignal): Promise<CheckResult>;
  /** Like `runCheck`, for a hook or a tool: the command runs exactly as written, and no test results are read. */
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
  /** Ends every container and cluster job. */
  closeBoxes(): Promise<void>;
  /** Someone has a client attached. */
  isAttended(): boolean;
  /** What the goals that run beside this one have spent today. */
  spentBeside(): Usage;
  redact(text: string): string;
  /** The user's secrets, as they are now. */
  secrets(): Promise<Secret[]>;
  now(): Date;
}

export type CheckResult = Omit<Verdict, 'tree' | 'tests'> & { tests: TestRun | null };

// Storage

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
  /** Call before a worker starts. The function it returns undoes that worker's edits to `.cloop/`. */
  protect(options: { settings: boolean }): () => void;
  /**
   * Undoes a worker's edits to the settings after a host crash. Files written after `endedAt` are the user's, and stay.
   */
  undoSettings(endedAt: Date | null): void;
  /** Checks every file in `.cloop/` and restores the changed ones. It is slow, so it runs at the end of a run. */
  audit(): void;
  subscribe(listener: (project: Project) => void): () => void;
}

/** What the user has added to the project. Each call reads the files as they are now. */
export interface Library {
  /** Throws if a file is invalid. `file` is its name without `.md`. */
  reviewers(folder: 'judges' | 'critics'): (Reviewer & { file: string })[];
  role(name: string, worker: string): string | null;
  /** The text of the project's spec, or null if it has none or the file is gone. */
  spec(project: Project): string | null;
  /** Relative to the project's root. */
  readonly toolsDir: string;
  tools(): Toolbox;
  /** Puts the tools into a workspace. The function it returns brings back what was written there. */
  lendTools(dir: string): () => void;
}

/** The project's and the user's own, together. With learning off there are none. */
export interface Learnings {
  all(): Learning[];
  add(pattern: Pattern): Learning;
  /** Records whether an attempt that was given these learnings passed. Returns those dropped for not helping. */
  rate(ids: readonly string[], passed: boolean): Learning[];
}

// Models and workers

export interface SupervisorChoice {
  backend: string;
  model?: string;
}

/** A provider would not or could not serve a call. The task is not at fault, so no attempt is spent. */
export interface Refusal {
  /** `auth`: needs a sign-in or credit. `limit`: a usage limit. `setup`: a missing binary, key or permission. */
  kind: 'auth' | 'limit' | 'setup' | 'unavailable';
  /** The cause and the next step. */
  message: string;
  retry_at?: string;
}

/** What a call used, in as much detail as the provider gives for pricing it. */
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

/** Called after each model call, with the total used so far. */
export type OnSpend = (spend: Spend) => void;

export interface Prompt {
  /** The whole text. */
  prompt: string;
  /** The sections that the prompt begins with, in order. Other calls begin with them too, so each is worth caching. */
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

/**
 * `dialog`: the agent shows a dialog of its own, or was interrupted. `held`: its turn is over, but the user still has
 * the keyboard.
 */
export type Wait = 'dialog' | 'held';

export interface WorkerRequest {
  task: { id: number; title: string };
  attempt: number;
  /** The worker must not edit files. cloop compares the files afterwards, since not every worker can be restricted. */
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
  /** It runs headless, and supports `WorkerRequest.takeover`. */
  readonly canTakeOver: boolean;
  /** Its results carry a cost, and not only tokens. */
  readonly reportsCost: boolean;
  /** It calls `WorkerRequest.onSpend` after each model call. Otherwise its usage is known only at its end. */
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
  /** These callbacks get the output as it comes, unredacted. */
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
  /** Resolves when its last output has been shown and its whole process tree is gone. */
  readonly exited: Promise<{ exit_code: number | null; signal: number | null }>;
  write(input: string): void;
  /** Ends its process tree. Resolves with `exited`. */
  end(): Promise<void>;
}

/** Starts programs for one workspace. Workers, checks, the set-up and commit hooks start in no other way. */
export interface Executor {
  /**
   * The project's folder. In a box, this path and those from `withFolder` are translated to and from the box's paths.
   */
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
  /** Aborts with a `LostBox` error, which `run` then throws. The workspace keeps the files that were last fetched. */
  readonly lost: AbortSignal;
  /** Starts a box, unless a healthy one is running. Returns its name and its image. */
  ready(signal: AbortSignal): Promise<{ box: string; image: string }>;
  /** Marks the box as idle: until the next `ready`, it may be ended to make room. */
  rest(): void;
  /**
   * Translates a path by hand, for one that is not in the arguments or the environment, such as on a program's stdin.
   */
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
