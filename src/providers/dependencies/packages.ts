/**
 * Keeps a workspace's packages up to date: copies the user's where they match the lock file, and otherwise installs.
 */
import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import type { Executor } from '../../machine/ports.ts';
import { failed, messageOf } from '../../state/model/common/errors.ts';
import { oneLine, trimMiddle } from '../../state/model/common/text.ts';
import type { Logger } from '../git/context.ts';
import { entryAt } from '../git/plumbing/disk.ts';
import { withoutGitVariables } from '../git/plumbing/git.ts';
import { Note } from '../git/plumbing/note.ts';
import { copyInto } from './copy.ts';
import {
  fingerprint,
  type Installer,
  installersFor,
  isAheadOfInstall,
  lockFilesIn,
  lockFingerprint,
  packageFoldersIn,
  VENV,
} from './ecosystems.ts';
import type { Folders } from './ignored-files.ts';
import type { Inventory, PackageFolder } from './inventory.ts';
import { isVirtualenv, makeOverlayVenv } from './python.ts';
import type { Relocation } from './relocation.ts';

const INSTALL_TIMEOUT_MS = 30 * 60_000;

const stateSchema = z.object({
  /** For each source folder, its stamp when it was copied into the workspace. */
  copied: z.record(z.string(), z.string()).default({}),
  /** For each lock file, the fingerprint that the installed packages match. */
  fit: z.record(z.string(), z.object({ fingerprint: z.string().nullable() })).default({}),
  /**
   * The fingerprints from before and after the last successful `worktree.setup`, and the package folders that it left.
   */
  setup: z
    .object({ fingerprints: z.array(z.string()), filled: z.array(z.string()) })
    .nullable()
    .default(null),
  /** The box in which the packages were installed, if any. */
  box: z.object({ box: z.string(), image: z.string() }).optional(),
});
type State = z.infer<typeof stateSchema>;

/**
 * For each lock file, its fingerprint when the user's packages were first seen with `stamp`. Null if the lock file was
 * ahead of those packages.
 */
const usersLocksSchema = z.record(z.string(), z.object({ stamp: z.string(), fingerprint: z.string().nullable() }));

export interface PackagesOptions extends Folders, Logger {
  /** The workspace's name in messages, such as `workspace 1`. */
  name: string;
  /** The project's own folder under `CLOOP_HOME`. */
  home: string;
  /** The project's folder and then its parents, each relative to the top of the checkout. */
  projectFolders: readonly string[];
  exec: Executor;
}

export interface InstallOptions {
  inventory: Inventory;
  /** `worktree.setup`. */
  setup: string | undefined;
  relocation: Relocation;
  pane: string;
  signal: AbortSignal;
}

export class Packages {
  /** Where a virtualenv from outside the user's checkout is copied: next to the workspace, so that linters skip it. */
  readonly outsideVenv: string;
  /** The failed installs, by lock file. One is not retried in this run unless the fingerprint changes. */
  private readonly failures = new Map<string, { fingerprint: string; why: string }>();
  private readonly note: Note<State>;
  private readonly usersLocks: Note<z.infer<typeof usersLocksSchema>>;

  constructor(private readonly options: PackagesOptions) {
    this.outsideVenv = `${options.top}${VENV}`;
    this.note = new Note(join(options.stateDir, 'packages.json'), stateSchema);
    this.usersLocks = new Note(join(options.home, 'locks.json'), usersLocksSchema);
  }

  /** Why an install that the workspace still needs has failed, or null. */
  get failure(): string | null {
    const { top } = this.options;
    return [...this.failures].find(([lock, each]) => each.fingerprint === lockFingerprint(top, lock))?.[1].why ?? null;
  }

  /** Whether the installed packages match this lock file. */
  fits(lock: string): boolean {
    return this.state().fit[lock]?.fingerprint === lockFingerprint(this.options.top, lock);
  }

  targetOf({ path }: PackageFolder): string {
    return path === null ? this.outsideVenv : join(this.options.top, path);
  }

  /**
   * Returns true if a command ran, since it may have left files. A failed install only warns, but a failed
   * `worktree.setup` throws.
   */
  async install(installing: InstallOptions): Promise<boolean> {
    const { inventory, setup, signal } = installing;
    await this.resetIfBoxChanged(signal);
    const installers = this.installers(inventory);
    const stale = inventory.packages.filter((folder) => !this.isCopied(folder));
    for (const folder of stale) await this.copy(folder, installers, installing);
    if (inventory.python && !isVirtualenv(this.outsideVenv))
      await makeOverlayVenv(inventory.python, this.outsideVenv, this.options.exec, signal);
    if (setup !== undefined) return setup.trim() !== '' && this.runSetup(setup, stale.length > 0, installing);

    let ran = false;
    for (const installer of installers) ran = (await this.installIfNeeded(installer, installing)) || ran;
    return ran;
  }

  /** Removes package folders that a worker wrote to. The next install recreates them from what the project declares. */
  async discard(folders: readonly string[], inventory: Inventory): Promise<void> {
    if (folders.length === 0) return;
    const { top } = this.options;
    const stale = this.installers(inventory).filter((installer) => {
      const own = installer.folder ? [join(top, installer.folder)] : [];
      const copies = this.foldersOf(installer, inventory).map((each) => this.targetOf(each));
      return [...own, ...copies].some((folder) => folders.includes(folder));
    });
    for (const { lock } of stale) this.recordFingerprint(lock, null);
    this.forgetSetup();
    for (const folder of folders) await rm(folder, { recursive: true, force: true });
  }

  /** Makes the next install run the set-up command again. */
  forgetSetup(): void {
    this.update({ setup: null });
  }

  /**
   * Resets the state when the box has changed. A new box lacks whatever the set-up command installed outside the
   * workspace, and one with another image cannot use the workspace's packages either.
   */
  private async resetIfBoxChanged(signal: AbortSignal): Promise<void> {
    const { exec, top, projectFolders } = this.options;
    const [before, now] = [this.state().box, await exec.remote?.ready(signal)];
    if (before?.box === now?.box) return;
    if (exec.remote?.sharesFiles && before?.image === now?.image) return this.update({ box: now, setup: null });
    // Leave `vendor` alone, since git may track it.
    for (const folder of packageFoldersIn(projectFolders).filter((each) => /(^|\/)(node_modules|\.venv)$/.test(each)))
      await rm(join(top, folder), { recursive: true, force: true });
    this.note.write({ ...stateSchema.parse({}), box: now });
  }

  private installers({ packages }: Inventory): Installer[] {
    const { top, projectFolders } = this.options;
    const others = packages.flatMap(({ path }) => (path === null ? [] : installersFor(top, [dirname(path)])));
    return [...new Map([...installersFor(top, projectFolders), ...others].map((each) => [each.lock, each])).values()];
  }

  /** The user's package folders that this installer fills. */
  private foldersOf({ folder }: Installer, { packages }: Inventory): PackageFolder[] {
    const exact = packages.filter(({ path }) => folder !== null && path === folder);
    return exact.length === 0 && folder?.endsWith(VENV) ? packages.filter(({ source }) => isVirtualenv(source)) : exact;
  }

  private isCopied(folder: PackageFolder): boolean {
    const target = this.targetOf(folder);
    const isThere = entryAt(dirname(target), target.slice(dirname(target).length + 1))?.isDirectory() === true;
    return isThere && this.state().copied[folder.source] === folder.stamp;
  }

  private async copy(
    folder: PackageFolder,
    installers: readonly Installer[],
    installing: InstallOptions,
  ): Promise<void> {
    const { inventory, relocation, pane, signal } = installing;
    const { source, path, stamp } = folder;
    const to = this.targetOf(folder);
    // Skip packages that belong to a folder which the workspace does not have.
    const owner = to.replace(/(\/\.yarn|\/vendor)?\/[^/]+$/, '');
    if (!existsSync(source) || !existsSync(owner)) return;
    if (this.state().copied[source] === undefined && !path?.includes('/'))
      this.options.inform(`Copying your ${path ?? source} into ${this.options.name}.`);
    try {
      await copyInto({ from: source, to, relocation, drafts: this.options.stateDir }, signal);
    } catch (error) {
      signal.throwIfAborted();
      return this.options.warn(`Could not copy ${source} for ${pane}: ${oneLine(messageOf(error), 300)}`);
    }
    this.update({ copied: { ...this.state().copied, [source]: stamp } });
    for (const installer of installers.filter((each) => this.foldersOf(each, inventory).includes(folder)))
      this.recordFingerprint(installer.lock, this.usersFingerprint(installer, folder));
  }

  /** A best guess at the fingerprint of the lock file that the user's packages were installed from. */
  private usersFingerprint({ lock, unlocked }: Installer, { source, stamp }: PackageFolder): string | null {
    const { userTop } = this.options;
    const known = this.usersLocks.read() ?? {};
    if (known[lock]?.stamp === stamp) return known[lock].fingerprint;
    const fit = !unlocked && isAheadOfInstall(join(userTop, lock), source) ? null : lockFingerprint(userTop, lock);
    this.usersLocks.write({ ...known, [lock]: { stamp, fingerprint: fit } });
    return fit;
  }

  /** Makes the packages match the installer's lock file, by copying if possible. Returns true if the installer ran. */
  private async installIfNeeded(installer: Installer, installing: InstallOptions): Promise<boolean> {
    const { top, userTop, warn } = this.options;
    const { lock, folder, command, cwd } = installer;
    const { inventory } = installing;
    const wanted = lockFingerprint(top, lock);
    const users = this.foldersOf(installer, inventory);
    const isThere = folder === null || users.length > 0 || existsSync(join(top, folder));
    if ((this.fits(lock) && isThere) || this.failures.get(lock)?.fingerprint === wanted) return false;
    // Without a lock file, packages are installed only where the user or a worker has installed some.
    const usersHave = users.length > 0 || inventory.notCopied?.some((path) => folder?.endsWith(path));
    if (installer.unlocked && !usersHave && !this.state().fit[lock]) return false;
    const isShared = folder === null || (folder.endsWith(VENV) && Boolean(inventory.python?.sources.length));
    if (isShared && wanted === lockFingerprint(userTop, lock)) return false;

    const copyUsers = async (): Promise<void> => {
      for (const each of users) await this.copy(each, [installer], installing);
    };
    if (users.some((each) => this.usersFingerprint(installer, each) === wanted)) {
      await copyUsers();
      if (this.fits(lock)) return false;
    }
    this.recordFingerprint(lock, null);
    const problem = await this.run(command, cwd, installing);
    if (problem === null) {
      this.recordFingerprint(lock, lockFingerprint(top, lock));
      return true;
    }
    const why = `"${command}" failed in the workspace (${problem.cause}: ${oneLine(problem.output.slice(-200))})`;
    this.failures.set(lock, { fingerprint: wanted, why });
    await copyUsers();
    warn(
      `${why}. It goes on ${users.length > 0 ? `with a copy of your packages, which may not fit ${lock}` : 'without'}.`,
    );
    return true;
  }

  private async runSetup(command: string, copiedAnew: boolean, installing: InstallOptions): Promise<boolean> {
    const { top, projectFolders } = this.options;
    const now = (): string => `${fingerprint(top, lockFilesIn(projectFolders))} ${command}`;
    const [before, last] = [now(), this.state().setup];
    const exists = (path: string): boolean => existsSync(join(top, path));
    if (!copiedAnew && last?.fingerprints.includes(before) && last.filled.every(exists)) return false;

    this.forgetSetup();
    const problem = await this.run(command, projectFolders[0] ?? '.', installing);
    if (problem) {
      const lines = [
        `Could not set up a workspace: "${command}" failed (${problem.cause}). It ran in ${this.options.exec.dir}.`,
        trimMiddle(problem.output, 2000),
        'Fix that, or set worktree.setup in .cloop/config.yaml to another command.',
      ];
      throw failed(lines.filter(Boolean).join('\n'));
    }
    this.update({ setup: { fingerprints: [before, now()], filled: packageFoldersIn(projectFolders).filter(exists) } });
    return true;
  }

  /** Runs an install or set-up command. Returns its failure, or null on success. */
  private async run(
    command: string,
    cwd: string,
    { pane, signal }: InstallOptions,
  ): Promise<{ cause: string; output: string } | null> {
    const { exec, top, name, inform } = this.options;
    inform(`Setting up ${name}: ${command}`);
    const request = {
      argv: ['sh', '-c', command],
      cwd: join(top, cwd),
      env: withoutGitVariables(),
      timeout_ms: INSTALL_TIMEOUT_MS,
      pane,
      housekeeping: true,
    };
    const { exit_code, problem, output } = await exec.run(request, signal);
    return exit_code === 0 ? null : { cause: problem ?? `exit code ${exit_code}`, output: output.trim() };
  }

  private recordFingerprint(lock: string, fingerprint: string | null): void {
    this.update({ fit: { ...this.state().fit, [lock]: { fingerprint } } });
  }

  private state(): State {
    return this.note.read() ?? stateSchema.parse({});
  }

  private update(state: Partial<State>): void {
    this.note.write({ ...this.state(), ...state });
  }
}
