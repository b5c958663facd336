import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import * as z from 'zod';
import type { Executor } from '../../../machine/ports.ts';
import { FIRST_TRIAL_SLOT } from '../../../state/model/common/limits.ts';
import { modifiedAt } from '../../dependencies/ecosystems.ts';
import { Dependencies } from '../../dependencies/index.ts';
import { type Inventory, NOTHING_TO_GIVE } from '../../dependencies/inventory.ts';
import type { Context } from '../context.ts';
import { type GitStateBefore, gitStateNote, portOf } from '../plumbing/attempt.ts';
import { entryAt, foldersOf, isWithin, newRescueDir, setAside } from '../plumbing/disk.ts';
import { Files } from '../plumbing/files.ts';
import type { Git } from '../plumbing/git.ts';
import { Note } from '../plumbing/note.ts';
import type { Head } from '../plumbing/refs.ts';
import { editedSubmodules, readSubmodules, submoduleStatesSchema } from '../plumbing/submodules.ts';
import { Swap } from '../plumbing/swap.ts';
import { adoptCommits, hasRefsMoved, isOwnGitDir, writeGitDir, writeGlobalConfig } from './git-dir.ts';
import { filesOnlyIn } from './only-copies.ts';
import { cannotMake, Registration } from './registration.ts';
import { checkOutSubmodules, rescueSubmodules } from './submodules.ts';

const stateSchema = z.object({
  /** The tree of its files when they last had no unsaved changes. */
  saved: z.string().nullable().default(null),
  /** The commit that its HEAD was put at. */
  standing: z.string().nullable().default(null),
  /** Untracked paths that the set-up left, or that a change to `.gitignore` revealed. No snapshot sees them. */
  hidden: z.array(z.string()).default([]),
  /** The submodules as cloop checked them out. */
  submodules: submoduleStatesSchema.default({}),
});
type State = z.infer<typeof stateSchema>;

/** Format 1 called the hidden paths `furnished`. */
const storedStateSchema = z
  .looseObject({ furnished: z.unknown().optional() })
  .transform(({ furnished, ...state }): unknown => ({ hidden: furnished, ...state }))
  .pipe(stateSchema);

/** The numbers of the slots that have a folder. */
export function existingSlots({ home }: Context): number[] {
  const names = entryAt(home, 'worktrees')?.isDirectory() ? readdirSync(join(home, 'worktrees')) : [];
  return names.flatMap((name) => /^slot-(\d+)$/.exec(name)?.slice(1).map(Number) ?? []).sort((a, b) => a - b);
}

/** The folder of one workspace, which task after task reuses. */
export class Slot {
  readonly top: string;
  readonly dir: string;
  readonly stateDir: string;
  /** Pinned to the workspace's own git directory. */
  readonly git: Git;
  readonly files: Files;
  readonly swap: Swap;
  readonly exec: Executor;
  readonly dependencies: Dependencies;
  readonly registration: Registration;
  readonly gitState: Note<GitStateBefore>;
  readonly rescueRef: string;
  /** Set by the run that uses it. */
  inventory: Inventory = NOTHING_TO_GIVE;
  private readonly globalConfig: string;
  private readonly note: Note<State>;
  private readonly sparse: Note<string[]>;
  private savedHere: string | null = null;

  constructor(
    readonly context: Context,
    readonly number: number,
  ) {
    const { home, prefix, inform, warn } = context;
    const name = `slot-${number}`;
    const [top, stateDir] = [join(home, 'worktrees', name), join(home, 'slots', name)];
    this.top = top;
    this.dir = resolve(top, prefix);
    this.stateDir = stateDir;
    this.globalConfig = `${top}.gitconfig`;
    this.git = context.git.movedTo(top, join(top, '.git'));
    this.note = new Note(join(stateDir, 'state.json'), storedStateSchema);
    this.sparse = new Note(join(stateDir, 'sparse.json'), z.array(z.string()));
    this.files = new Files(context, top, join(stateDir, 'index'), async () => new Set(this.sparse.read()));
    this.swap = new Swap(context, this.files, stateDir);
    this.registration = new Registration(context, top, join(stateDir, 'git'));
    this.gitState = gitStateNote(stateDir);
    this.rescueRef = `refs/cloop/rescued/${name}`;
    this.exec = context.executorAt({
      dir: this.dir,
      workspace: { top, objects: join(context.commonDir, 'objects'), objectFormat: context.objectFormat },
      env: (inherited) => ({
        ...this.dependencies.env(this.inventory, inherited),
        CLOOP_PORT: portOf(home, number),
        GIT_CONFIG_GLOBAL: this.globalConfig,
      }),
    });
    const projectFolders = [...foldersOf(prefix).reverse(), '.'];
    const folders = { userTop: context.top, top, stateDir, home, projectFolders };
    this.dependencies = new Dependencies({
      ...folders,
      name: number < FIRST_TRIAL_SLOT ? `workspace ${number + 1}` : 'a workspace for your shell',
      exec: this.exec,
      inform,
      warn,
    });
  }

  exists(): boolean {
    return existsSync(this.top);
  }

  /** Checks out `tree`, after saving any unsaved files. `leftOut` has the blobs that a sparse checkout omits. */
  async checkOut(tree: string, leftOut: ReadonlyMap<string, string>): Promise<void> {
    const { trees } = this.context;
    await this.exec.stopAll();
    if (!this.exists()) this.create();
    const now = await this.secure();
    this.gitState.remove();

    const entries = leftOut.size > 0 ? await trees.entries(tree) : new Map();
    const sparse = new Set([...leftOut].flatMap(([path, id]) => (entries.get(path)?.id === id ? path : [])));
    const returning = (this.sparse.read() ?? []).filter((path) => !sparse.has(path) && !entryAt(this.top, path));
    const present = await trees.edit(
      now,
      returning.map((path) => ({ path, to: null })),
    );
    if (sparse.size > 0) this.sparse.write([...sparse]);
    else this.sparse.remove();
    await this.files.checkoutTree(present, tree);
    this.update({ saved: tree });
    mkdirSync(this.dir, { recursive: true });
  }

  /** Makes its git directory anew, with HEAD and the index at `head`. The files are left alone. */
  async resetGitDir(head: Head): Promise<void> {
    this.registration.hide();
    writeGlobalConfig(this.globalConfig);
    await Promise.all([
      writeGitDir(this.context, this.top, head),
      head.commit && this.registration.registerAt(head.commit),
    ]);
    await this.files.exportIndex(head.tree, join(this.top, '.git', 'index'));
    this.update({ standing: head.commit });
  }

  /** Whether its git directory is no longer as `resetGitDir` left it. */
  isDisturbed(): boolean {
    return !isOwnGitDir(this.context, this.top) || hasRefsMoved(this.top);
  }

  /** Copies the commits made here into the user's repository, and returns their tips. */
  async adoptCommits(): Promise<string[]> {
    this.registration.hide();
    const hasOwn = hasRefsMoved(this.top) && !this.registration.shown();
    return hasOwn ? adoptCommits(this.context, this.top, this.state().standing) : [];
  }

  /** Puts the submodules as `tree` has them. What was changed in them goes to `rescueDir` first. */
  async checkOutSubmodules(tree: string, withUncommitted: boolean, rescueDir: string): Promise<void> {
    const before = this.state().submodules;
    await rescueSubmodules(this.git, await editedSubmodules(this.git, before), rescueDir);
    await checkOutSubmodules({ users: this.context.git, ours: this.git }, tree, withUncommitted);
    await this.noteSubmodules();
    const { submodules } = this.state();
    for (const path of Object.keys(before))
      if (!submodules[path] && existsSync(join(this.top, path, '.git'))) setAside(this.top, path, rescueDir);
  }

  /** Records the submodules' present state as unchanged. */
  async noteSubmodules(): Promise<void> {
    this.update({ submodules: await readSubmodules(this.git) });
  }

  /**
   * Snapshots the files. They and any commits made here are saved under the slot's own ref, unless another ref has
   * them.
   */
  async secure(): Promise<string> {
    await this.swap.undo();
    const saved = await this.lastSaved();
    const [now, commits] = await Promise.all([this.snapshot(saved), this.adoptCommits()]);
    if (now === saved && commits.length === 0) return now;
    await this.context.refs.save(this.rescueRef, { base: saved, tree: now }, 'Left in a worktree', commits);
    this.update({ saved: now });
    return now;
  }

  snapshot(known: string, skip: (path: string) => boolean = () => false): Promise<string> {
    const isHidden = this.isHidden();
    return this.files.snapshot(known, { skip: (path) => isHidden(path) || skip(path) });
  }

  isHidden(): (path: string) => boolean {
    const hidden = new Set(this.state().hidden);
    const packages = new Set(this.inventory.packages.flatMap(({ path }) => path ?? []));
    const isGiven = this.dependencies.files.isGiven();
    const isUsersPackage = (path: string): boolean =>
      isWithin(path, packages) && existsSync(join(this.context.top, path));
    return (path) => isWithin(path, hidden) || isGiven(path) || isUsersPackage(path);
  }

  /** Keeps these untracked paths out of every snapshot from now on. */
  hide(paths: readonly string[]): void {
    if (paths.length > 0) this.update({ hidden: [...new Set([...this.state().hidden, ...paths])] });
  }

  /** A hidden file that a worker has rewritten is part of its work. */
  unhideWrittenSince(time: number): void {
    const { hidden } = this.state();
    const untouched = hidden.filter((path) => Math.floor(entryAt(this.top, path)?.mtimeMs ?? 0) <= time);
    if (untouched.length < hidden.length) this.update({ hidden: untouched });
  }

  /** Whether anything has written its index since the attempt began. */
  hasIndexChanged(): boolean {
    return modifiedAt(join(this.top, '.git', 'index')) > modifiedAt(this.gitState.file);
  }

  markSaved(tree: string): void {
    this.update({ saved: tree });
  }

  /** Removes the workspace, and returns where its unsaved work went: `rescueRef`, a folder, both or neither. */
  async remove(): Promise<string[]> {
    const { context, top } = this;
    const rescued = (): Promise<string | null> => context.git.ask(['rev-parse', '--verify', '-q', this.rescueRef]);
    const before = await rescued();
    const saved = await context.trees.entries(await this.secure());
    const rescueDir = join(newRescueDir(context.home), `slot-${this.number}`);
    await rescueSubmodules(this.git, await editedSubmodules(this.git, this.state().submodules), rescueDir);
    const isUnchanged = this.dependencies.files.isUnchanged();
    for (const path of filesOnlyIn(top, (each) => saved.has(each) || isUnchanged(each))) setAside(top, path, rescueDir);

    await this.registration.remove();
    for (const dir of [top, this.dependencies.packages.outsideVenv, this.globalConfig, this.stateDir])
      await rm(dir, { recursive: true, force: true, maxRetries: 3 });
    return [...((await rescued()) === before ? [] : [this.rescueRef]), ...(existsSync(rescueDir) ? [rescueDir] : [])];
  }

  private create(): void {
    try {
      rmSync(this.stateDir, { recursive: true, force: true });
      mkdirSync(this.top, { recursive: true });
    } catch (error) {
      throw cannotMake(this.top, error);
    }
  }

  /** Ignores a saved tree that the repository no longer has, as after a fresh clone. */
  private async lastSaved(): Promise<string> {
    const { saved } = this.state();
    if (saved === null) return this.context.trees.empty;
    const exists = saved === this.savedHere || (await this.context.git.ask(['cat-file', '-e', saved])) !== null;
    return exists ? saved : this.context.trees.empty;
  }

  private state(): State {
    return this.note.read() ?? stateSchema.parse({});
  }

  private update(state: Partial<State>): void {
    this.note.write({ ...this.state(), ...state });
    this.savedHere = state.saved ?? this.savedHere;
  }
}
