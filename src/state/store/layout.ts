import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { digestOf } from '../model/common/digest.ts';
import { slug } from '../model/common/text.ts';

/** The paths of one project. */
export interface Layout {
  /** The folder that its commands run in, and that holds its `.cloop/`. */
  folder: string;
  /** The folder that it works on. It differs from `folder` only for a goal that runs beside another. */
  root: string;
  /** For such a goal, the main project, whose settings it shares. */
  beside?: Layout;
  /** `.cloop/` in the project. */
  dir: string;
  /** `CLOOP_HOME`. */
  home: string;
  /** Names the project on this machine. */
  key: string;
  /** The project's own folder under `CLOOP_HOME`, out of its workers' way: lock, recovery copy, worktrees. */
  privateDir: string;
  recoveryDir: string;
}

export const PROJECT_FILE = 'project.json';
export const JOURNAL_FILE = 'events.jsonl';
export const CONFIG_FILE = 'config.yaml';
export const ENV_FILE = 'env.yaml';
export const CHECKPOINT_FILE = 'checkpoint.md';
export const CONTEXT_FILE = 'user_context.md';

/** Under `CLOOP_HOME`: a folder for each goal that runs beside another, with a note of the checkout that it works on. */
export const BESIDE_DIR = 'beside';
export const BESIDE_NOTE = 'checkout';

export const VITAL = [PROJECT_FILE, JOURNAL_FILE, '.gitignore'];
/** What only cloop writes. */
export const RECORDS = [...VITAL, 'clarification.json', 'plan-history', 'tasks', 'attempts', 'checkpoints', 'archive'];
/** The user's files and folders that set the rules. What a worker does to them is undone. */
export const SETTINGS = [CONFIG_FILE, ENV_FILE, 'judges', 'critics'];
/** Files that may rightly change while a worker runs. They are restored only if all of `.cloop/` was lost. */
export const NOTES = [CHECKPOINT_FILE, CONTEXT_FILE, 'tools', 'learnings', 'templates'];

export const GITIGNORE = `# cloop's state is private to this checkout. What is listed here is meant to be shared.
*
!.gitignore
!config.yaml
!judges/
!judges/**
!critics/
!critics/**
!tools/
!tools/**
!templates/
!templates/**
!learnings/
!learnings/team.yaml
`;

export function cloopHome(): string {
  return resolve(process.env.CLOOP_HOME || join(homedir(), '.cloop'));
}

export function layoutOf(folder: string, home: string = cloopHome()): Layout {
  // Only the native one gives a name its true case, so that on macOS one folder has one key and one lock.
  const root = realpathSync.native(folder);
  const key = digestOf(root).slice(0, 12);
  const privateDir = join(home, 'projects', `${slug(basename(root))}-${key}`);
  const own = {
    folder: root,
    dir: join(root, '.cloop'),
    home,
    key,
    privateDir,
    recoveryDir: join(privateDir, 'recovery'),
  };
  const beside = mainOf(root, home);
  return beside ? { ...own, root: beside.root, beside } : { ...own, root };
}

function mainOf(folder: string, home: string): Layout | undefined {
  const [note, parent] = [join(folder, BESIDE_NOTE), join(home, BESIDE_DIR)];
  const isBeside = basename(dirname(folder)) === BESIDE_DIR && existsSync(note) && existsSync(parent);
  const root = isBeside && realpathSync.native(parent) === dirname(folder) && readFileSync(note, 'utf8');
  return root && existsSync(root) ? layoutOf(root, home) : undefined;
}

/** The project whose config, variables, judges and learnings these are. */
export function settingsOwner(layout: Layout): Layout {
  return layout.beside ?? layout;
}

/** `git clean` and `git stash -u` remove the `.gitignore`, and with it every file that it does not ignore. */
export function isWiped({ dir }: Layout): boolean {
  return !existsSync(join(dir, '.gitignore'));
}

export function snapshotFile(version: number): string {
  return `plan-history/${String(version).padStart(6, '0')}.json`;
}

export function attemptFile(step: number, name: 'prompt.md' | 'terminal.log' | 'verdicts.json'): string {
  return `attempts/${String(step).padStart(5, '0')}/${name}`;
}
