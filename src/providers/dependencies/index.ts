/**
 * Provides what a workspace needs besides its tracked files: ignored files, packages, and the environment to find them.
 */
import { existsSync, readdirSync } from 'node:fs';
import { delimiter, dirname, join, relative } from 'node:path';
import type { Env } from '../../state/model/common/values.ts';
import { passed, type Verdict } from '../../state/model/plan/check.ts';
import { liesIn } from '../paths.ts';
import { IgnoredFiles } from './ignored-files.ts';
import { type Inventory, LIMITS } from './inventory.ts';
import { neighboursIn, notInstalled, reportsMissing, reportsMissingPackage } from './missing.ts';
import { Packages, type PackagesOptions } from './packages.ts';
import { type Move, Relocation } from './relocation.ts';

/** Variables that identify the user or locate their agents' credentials. Their paths are never rewritten. */
const NEVER_MOVED = /^(HOME|PWD|OLDPWD|TMPDIR|_|(CLOOP|XDG|GIT|SSH|CLAUDE|CODEX|COPILOT|GEMINI)_.*)$/;

export const TOO_LARGE = `over ${LIMITS.bytesEach / 1e6} MB or ${LIMITS.filesEach} files each, or ${LIMITS.bytesInAll / 1e6} MB in all`;

export class Dependencies {
  readonly files: IgnoredFiles;
  readonly packages: Packages;

  constructor(private readonly options: PackagesOptions) {
    this.files = new IgnoredFiles(options);
    this.packages = new Packages(options);
  }

  relocation({ packages }: Inventory): Relocation {
    const { userTop, top, home } = this.options;
    const ofPackages = packages.map((folder): Move => [folder.source, this.packages.targetOf(folder)]);
    return new Relocation([
      [userTop, top],
      [home, home],
      [join(userTop, '.git'), join(userTop, '.git')],
      ...ofPackages,
    ]);
  }

  /** The environment overrides that redirect paths from the user's checkout and virtualenv to the workspace's. */
  env(inventory: Inventory, inherited: Env): Env {
    const { userTop, top, projectFolders } = this.options;
    const relocation = this.relocation(inventory);
    // Keep pointing at the user's folder if it was too large to copy, as a toolchain may be.
    const move = (part: string): string =>
      inventory.tooLarge.some((path) => liesIn(join(userTop, path), part))
        ? part
        : (relocation.path(part) ?? relocation.text(part));
    const env: Record<string, string | undefined> = {};
    for (const [name, value] of Object.entries(inherited)) {
      const moved = value?.includes('/') && !NEVER_MOVED.test(name) && value.split(delimiter).map(move).join(delimiter);
      if (moved && moved !== value) env[name] = moved;
    }
    const prepend = (name: string, first: readonly string[]): void => {
      env[name] = [...new Set([...first, ...((env[name] ?? inherited[name])?.split(delimiter) ?? [])])].join(delimiter);
    };

    const { python, packages } = inventory;
    const { outsideVenv } = this.packages;
    if (python || packages.some(({ path }) => path === null)) {
      env.VIRTUAL_ENV = outsideVenv;
      prepend('PATH', [join(outsideVenv, 'bin')]);
    }
    if (python?.sources.length) prepend('PYTHONPATH', python.sources.map(move));
    // Poetry would otherwise leave a virtualenv in its cache for every workspace.
    if (projectFolders.some((folder) => existsSync(join(top, folder, 'poetry.lock'))))
      env.POETRY_VIRTUALENVS_IN_PROJECT = 'true';
    // `uv run` would rebuild the project for its new path, which needs the network.
    if (projectFolders.some((folder) => this.packages.fits(join(folder, 'uv.lock')))) env.UV_NO_SYNC = '1';
    // Cargo tells checkouts that share a target folder apart only by file times, so give the workspace its own.
    if (inherited.CARGO_TARGET_DIR?.startsWith('/') && !env.CARGO_TARGET_DIR)
      env.CARGO_TARGET_DIR = join(top, 'target');
    return env;
  }

  /**
   * Explains a failed check by something that the workspace lacks, or returns null. `uncommitted` lists the user's
   * files that the workspace was not given.
   */
  missing(verdict: Verdict, inventory: Inventory, uncommitted: readonly string[]): string | null {
    if (passed(verdict)) return null;
    const { userTop, top, exec } = this.options;
    const named = (path: string): string => relative(exec.dir, join(top, path));
    const isMissed = (path: string): boolean => !existsSync(join(top, path)) && reportsMissing(verdict, named(path));

    const large = inventory.tooLarge.find(isMissed);
    if (large)
      return `it ran in a workspace, which lacks your ${named(large)}. That is too large to be copied unasked, so add it to worktree.copy or worktree.link.`;
    const withheld = inventory.withheld.find(
      (path) =>
        !holdsPackages(join(top, path)) &&
        (reportsMissing(verdict, named(path)) || reportsMissingPackage(verdict, join(userTop, path))),
    );
    if (withheld)
      return `it ran in a workspace, which lacks your ${named(withheld)}. Have worktree.setup install the packages, or add ${named(withheld)} to worktree.copy.`;
    const loose = uncommitted.find(isMissed);
    if (loose)
      return `it ran in a workspace, which lacks your uncommitted ${named(loose)}. Commit it, or run with one worker and without --isolate.`;
    const beside = neighboursIn(verdict, dirname(top)).find(
      (name) =>
        existsSync(join(userTop, '..', name)) && ![top, dirname(top)].some((dir) => existsSync(join(dir, name))),
    );
    if (beside)
      return `it ran in a workspace, which has no ../${beside} beside it as your checkout does. Name that folder by its full path, or run with --in-place.`;
    const { failure } = this.packages;
    if (failure) return `${failure}. Install the packages in your own checkout, or set worktree.setup.`;
    const lack = notInstalled(verdict, exec.dir);
    return lack && exec.remote
      ? `${lack} It is the image or the node that has to have it, or else worktree.setup has to install it.`
      : lack;
  }
}

/** A failed install leaves its folder empty, and tools keep their caches there under hidden names. */
function holdsPackages(folder: string): boolean {
  return existsSync(folder) && readdirSync(folder).some((name) => !name.startsWith('.'));
}
