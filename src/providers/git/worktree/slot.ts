import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve } from 'node:path';
import * as z from 'zod';
import type { Verdict } from '../../../state/model/check.ts';
import type { Config } from '../../../state/model/config.ts';
import { listProvisions, provide } from '../../dependencies/ignored-files.ts';
import { installedFolders, isLocked, runSetup, setupFingerprint, setupSteps } from '../../dependencies/install.ts';
import { failsForWantOf } from '../../dependencies/missing.ts';
import { copyPackages, PACKAGES, packagesStamp } from '../../dependencies/packages.ts';
import type { Context } from '../context.ts';
import { checkoutEnv, type GitStateBefore, gitStateNote } from '../plumbing/attempt.ts';
import { entryAt, foldersOf, isWithin, removeLocksUnder } from '../plumbing/disk.ts';
import { Files } from '../plumbing/files.ts';
import type { Git } from '../plumbing/git.ts';
import { Note } from '../plumbing/note.ts';
import { abandonOperations } from '../plumbing/operations.ts';
import { readHeadFile } from '../plumbing/ref-files.ts';
import { CLOOP_IDENTITY, type Tip } from '../plumbing/refs.ts';
import { Swap } from '../plumbing/swap.ts';
import { pathsOf } from '../plumbing/trees.ts';
import { gitDirOf, register, unregister } from './registration.ts';

const stateSchema = z.object({
  /** The files when they last held nothing unsaved. */
  saved: z.string().nullable().default(null),
  /** Untracked paths that cloop provided or the setup left. No snapshot sees them. */
  furnished: z.array(z.string()).default([]),
  /** The setup's fingerprint before and after it last succeeded, and the folders it filled. */
  fingerprints: z.array(z.string()).default([]),
  installed: z.array(z.string()).default([]),
  /** The setup failed or was cut short, so what had been copied here may be gone. */
  spoilt: z.boolean().default(false),
  /** By folder, the stamp of the user's packages when they were copied here. */
  packages: z.record(z.string(), z.string()).default({}),
});
type State = z.infer<typeof stateSchema>;

/** The numbers of the slots that have a folder. */
export function existingSlots({ home }: Context): number[] {
  const parent = join(home, 'worktrees');
  const names = entryAt(home, 'worktrees')?.isDirectory() ? readdirSync(parent) : [];
  return names
    .flatMap(
      (name) =>
        name
          .match(/^slot-(\d+)$/)
          ?.slice(1)
          .map(Number) ?? [],
    )
    .sort((a, b) => a - b);
}

/** The folder of one slot's worktree, which task after task reuses. */
export class Slot {
  readonly top: string;
  readonly dir: string;
  readonly env: Record<string, string>;
  readonly stateDir: string;
  readonly files: Files;
  readonly swap: Swap;
  readonly gitState: Note<GitStateBefore>;
  readonly rescueRef: string;
  private readonly note: Note<State>;
  private savedHere: string | null = null;

  constructor(
    readonly context: Context,
    readonly number: number,
    private readonly config: Config['worktree'],
  ) {
    const name = `slot-${number}`;
    this.top = join(context.home, 'worktrees', name);
    this.dir = resolve(this.top, context.prefix);
    this.env = checkoutEnv(context.home, number);
    this.stateDir = join(context.home, 'slots', name);
    this.files = new Files(context, this.top, join(this.stateDir, 'index'));
    this.swap = new Swap(context, this.files, this.stateDir);
    this.gitState = gitStateNote(this.stateDir);
    this.rescueRef = `refs/cloop/rescued/${name}`;
    this.note = new Note(join(this.stateDir, 'state.json'), stateSchema);
  }

  exists(): boolean {
    return existsSync(this.top);
  }

  /** The commit it stands on. Null if it is missing or broken. */
  async head(): Promise<string | null> {
    const gitDir = gitDirOf(this.context, this.top);
    if (!gitDir) return null;
    const read = readHeadFile(gitDir, this.context.commonDir);
    return read?.commit ?? this.context.git.movedTo(this.top, gitDir).ask(['rev-parse', '--verify', '-q', 'HEAD']);
  }

  /** Git inside the worktree, which is first made, or mended, at `commit` if it has to be. */
  async enter(commit: string): Promise<{ git: Git; gitDir: string }> {
    if (!this.exists()) this.forgetState();
    const gitDir = gitDirOf(this.context, this.top) ?? (await register(this.context, this.top, commit));
    return { git: this.context.git.movedTo(this.top, gitDir), gitDir };
  }

  /** Puts HEAD and the worktree's own index at `tip` and turns the files into `tree`, once nothing in them is unsaved. */
  async reset(tip: Tip, tree: string): Promise<void> {
    await this.enter(tip.commit);
    const now = await this.secure();
    this.gitState.remove();
    await this.files.checkoutTree(now, tree);
    this.update({ saved: tree });
    await this.standOn(tip);
    mkdirSync(this.dir, { recursive: true });
  }

  /** Leaves the files alone. */
  async standOn(tip: Tip): Promise<void> {
    const { git, gitDir } = await this.enter(tip.commit);
    abandonOperations(gitDir);
    removeLocksUnder(gitDir);
    const detach = ['update-ref', '--no-deref', '-m', 'cloop: reset', 'HEAD', tip.commit];
    await Promise.all([git.run(detach, { env: CLOOP_IDENTITY.COMMITTER }), this.resetIndex(tip)]);
  }

  /** The worktree's own index, which is the one that a worker's git commands see. */
  async resetIndex(tip: Tip): Promise<void> {
    const { gitDir } = await this.enter(tip.commit);
    await this.files.exportIndex(tip.tree, join(gitDir, 'index'));
  }

  /** The files as they are, saved under the slot's own ref if no other has them. */
  async secure(): Promise<string> {
    await this.swap.undo();
    const saved = await this.lastSaved();
    const now = await this.snapshot(saved);
    if (now === saved) return now;
    await this.context.refs.save(this.rescueRef, { base: saved, tree: now }, 'Left in a worktree');
    this.update({ saved: now });
    return now;
  }

  /** Provides the user's files, and runs the setup if it is due. */
  async furnish(tree: string, pane: string, signal: AbortSignal): Promise<void> {
    await this.provide(tree);
    const dirs = this.dirs();
    const steps = setupSteps(this.config.setup, dirs);
    if (steps.length === 0) return;
    const fingerprint = setupFingerprint(steps, dirs);
    const { fingerprints, installed } = this.state();
    if (fingerprints.includes(fingerprint) && installed.every((folder) => existsSync(folder))) return;

    const before = await this.secure();
    this.update({ fingerprints: [], spoilt: true });
    for (const step of steps) {
      this.context.inform(`Setting up worktree ${this.number + 1}: ${step.command}`);
      await runSetup(this.context.run, step, this.env, pane, signal);
    }
    const deltas = await this.context.trees.diff(before, await this.snapshot(before));
    this.hide(pathsOf(deltas.filter(({ from }) => !from)));
    const fingerprintAfter = setupFingerprint(setupSteps(this.config.setup, dirs), dirs);
    const saved = await this.snapshot(before);
    this.update({
      saved,
      fingerprints: [fingerprint, fingerprintAfter],
      installed: installedFolders(dirs),
      spoilt: false,
    });
  }

  /** Only before work, since it replaces what workers have installed. Packages that got here otherwise are left alone. */
  async borrowPackages(tree: string, signal: AbortSignal): Promise<void> {
    const { top, prefix, trees } = this.context;
    const hasSome = ['', ...foldersOf(prefix)].some((folder) => existsSync(join(top, folder, PACKAGES)));
    if (this.config.setup !== undefined || !hasSome || isLocked(PACKAGES, this.dirs())) return;
    const manifests = [...(await trees.entries(tree)).keys()].filter((path) => basename(path) === 'package.json');
    for (const folder of manifests.map(dirname)) {
      const stamp = packagesStamp(join(top, folder));
      const { packages } = this.state();
      const present = entryAt(this.top, join(folder, PACKAGES));
      if (stamp === null || (present && (present.isSymbolicLink() || (packages[folder] ?? stamp) === stamp))) continue;
      await copyPackages({ from: top, to: this.top, folder, drafts: this.stateDir }, signal);
      this.update({ packages: { ...packages, [folder]: stamp } });
    }
  }

  async provide(tree: string): Promise<void> {
    const provisions = await listProvisions(this.context, this.config, tree);
    const { furnished, spoilt } = this.state();
    const given = new Set(spoilt ? [] : furnished);
    this.hide(provisions.map(({ path }) => path));
    for (const provision of provisions) provide(this.context.top, this.top, provision, given.has(provision.path));
    if (spoilt) this.update({ spoilt: false });
  }

  missingPackages(verdict: Verdict): string[] {
    const { top, prefix } = this.context;
    return installedFolders(this.dirs(top))
      .filter((folder) => failsForWantOf(verdict, { theirs: folder, ours: join(this.top, relative(top, folder)) }))
      .map((folder) => relative(join(top, prefix), folder));
  }

  snapshot(known: string, skip: (path: string) => boolean = () => false): Promise<string> {
    const isHidden = this.isHidden();
    return this.files.snapshot(known, { skip: (path) => isHidden(path) || skip(path) });
  }

  isHidden(): (path: string) => boolean {
    const furnished = new Set(this.state().furnished);
    return (path) => isWithin(path, furnished);
  }

  /** Keeps these untracked paths out of every snapshot from now on. */
  hide(paths: readonly string[]): void {
    if (paths.length > 0) this.update({ furnished: [...new Set([...this.state().furnished, ...paths])] });
  }

  markSaved(tree: string): void {
    this.update({ saved: tree });
  }

  /** True if it held unsaved work, which `rescueRef` now has. */
  async remove(): Promise<boolean> {
    await this.swap.undo();
    const rescued = (await this.lastSaved()) !== (await this.secure());
    await unregister(this.context, this.top);
    await rm(this.top, { recursive: true, force: true, maxRetries: 3 });
    this.forgetState();
    return rescued;
  }

  /** The project's folder and then those above it, in this worktree unless another is named. */
  private dirs(top = this.top): string[] {
    return [top, ...foldersOf(this.context.prefix).map((folder) => join(top, folder))].reverse();
  }

  /** A tree that the repository has lost, as when it was cloned anew, vouches for nothing. */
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

  private forgetState(): void {
    rmSync(this.stateDir, { recursive: true, force: true });
  }
}
