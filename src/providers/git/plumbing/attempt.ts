import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as z from 'zod';
import { failed } from '../../../state/model/common/errors.ts';
import { FIRST_TRIAL_SLOT } from '../../../state/model/common/limits.ts';
import type { Mark } from '../../../state/model/run/saved-work.ts';
import { entryAt, foldersOf } from './disk.ts';
import { identityEnv } from './git.ts';
import { Note } from './note.ts';
import { submoduleStatesSchema } from './submodules.ts';

const startSchema = z.object({
  /** Null in place. */
  slot: z.string().regex(/^\d+$/).nullable(),
  started_at: z.iso.datetime(),
  base: z.string(),
  tree: z.string(),
  /** The files as the worker found them. In a worktree they can hold leftovers that `tree` lacks. */
  files: z.string(),
  head: z.string().nullable(),
  branch: z.string().nullable(),
});

/** The parsed content of a `Mark`. */
export type Start = z.infer<typeof startSchema>;

export function readMark(mark: Mark): Start {
  const { data } = startSchema.safeParse(mark);
  if (!data)
    throw failed('The record of an interrupted attempt is damaged. Start its task afresh: cloop task reset ID');
  return data;
}

const gitStateSchema = z.object({
  start: startSchema,
  /** The tips of all the user's branches, and of their stash. Empty where the worker could not reach those. */
  tips: z.record(z.string(), z.string()).default({}),
  stashes: z.array(z.object({ commit: z.string(), subject: z.string() })).default([]),
  /** The stamp of HEAD's reflog file, if there is one. */
  reflog: z.string().optional(),
  /** A merge, a rebase or the like was under way. */
  mid_operation: z.boolean().default(false),
  ignored: z.array(z.string()),
  /** Files that cloop itself restored afterwards, so that their modification times mean nothing. */
  put_back: z.array(z.string()).default([]),
  submodules: submoduleStatesSchema.optional(),
  /** The permissions of the user's uncommitted files, in case the worker wipes them. */
  permissions: z.record(z.string(), z.number()).default({}),
});

/**
 * The rest of the checkout's state at its latest mark. It is too large for the project, so it is kept beside the index.
 */
export type GitStateBefore = z.infer<typeof gitStateSchema>;

export function gitStateBefore(known: z.input<typeof gitStateSchema>): GitStateBefore {
  return gitStateSchema.parse(known);
}

export function gitStateNote(stateDir: string): Note<GitStateBefore> {
  return new Note(join(stateDir, 'attempt.json'), gitStateSchema);
}

/** Null if a later attempt has replaced it. */
export function gitStateOf(note: Note<GitStateBefore>, start: Start): GitStateBefore | null {
  const gitState = note.read();
  return gitState?.start.started_at === start.started_at ? gitState : null;
}

/**
 * Finds the files that existed and were ignored when the worker started. Editing `.gitignore` does not add them to its
 * change.
 */
export class Revealed {
  readonly paths = new Set<string>();
  private readonly ignored: ReadonlySet<string>;
  private readonly started: number;
  /** The names of the ignored files and folders that are gone. */
  private vanished: ReadonlySet<string> | undefined;

  constructor(
    private readonly top: string,
    gitState: GitStateBefore | null,
  ) {
    this.ignored = new Set(gitState?.ignored);
    this.started = gitState ? Date.parse(gitState.start.started_at) : 0;
  }

  /** For use as a snapshot's `skip`. */
  readonly catches = (path: string): boolean => {
    const wasIgnored = this.ignored.has(path) || (this.wasInIgnoredFolder(path) && this.isOld(path));
    if (wasIgnored || this.wasMoved(path)) this.paths.add(path);
    return this.paths.has(path);
  };

  /** True for an ignored file that was moved out of its ignore pattern, such as a `.env` moved with its folder. */
  private wasMoved(path: string): boolean {
    this.vanished ??= new Set(
      [...this.ignored].flatMap((old) => (existsSync(join(this.top, old)) ? [] : basename(old))),
    );
    const { vanished } = this;
    return (
      path.split('/').some((name) => vanished.has(name)) && (entryAt(this.top, path)?.mtimeMs ?? 0) <= this.started
    );
  }

  private wasInIgnoredFolder(path: string): boolean {
    return foldersOf(`${path}/`).some((folder) => this.ignored.has(`${folder}/`));
  }

  private isOld(path: string): boolean {
    return Math.floor(entryAt(this.top, path)?.birthtimeMs ?? 0) <= this.started;
  }
}

/** Git records it in the worker's commits and reflog entries, which tells them from everyone else's. */
export function workerEmail(slot: number | null): string {
  return `worker${slot === null ? '' : `-${slot}`}@cloop.invalid`;
}

const FIRST_PORT = 10_000;
const PORTS_PER_SLOT = 100;
const RUN_BLOCKS = 16;
const PORTS_PER_SHARE = 20;
const PORTS_PER_PROJECT = 2000;
/** Keeps every range below the ports that systems hand out by themselves. */
const PROJECT_RANGES = 11;

export function workerIdentity(slot: number | null): Record<string, string> {
  return identityEnv('COMMITTER', 'cloop worker', workerEmail(slot));
}

/** The first of a checkout's own ports. */
export function portOf(home: string, slot: number | null): string {
  const range = createHash('sha256').update(home).digest().readUInt16BE() % PROJECT_RANGES;
  const blocks = PORTS_PER_PROJECT / PORTS_PER_SLOT;
  // A run's workspaces count up from the start of the range, and those for trials down from its end.
  const block =
    slot === null
      ? 0
      : slot < FIRST_TRIAL_SLOT
        ? (slot % RUN_BLOCKS) + 1
        : blocks - 1 - ((slot - FIRST_TRIAL_SLOT) % blocks);
  // With more workspaces than blocks, each block is shared out.
  const share = slot !== null && slot < FIRST_TRIAL_SLOT ? Math.floor(slot / RUN_BLOCKS) * PORTS_PER_SHARE : 0;
  return String(FIRST_PORT + range * PORTS_PER_PROJECT + block * PORTS_PER_SLOT + share);
}
