/** Tells a check that fails for want of packages from one that fails on its merits. */
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { passed, type Verdict } from '../../state/model/check.ts';
import { holdsPackages } from './install.ts';

/** How Node and Python name a package that they cannot find. */
const NOT_FOUND = /(?:Cannot find (?:module|package)|No module named) '?(@?\w[\w.-]*)/g;

/** A folder such as `node_modules`, in the user's checkout and in the worktree. */
export interface PackageFolder {
  theirs: string;
  ours: string;
}

export function failsForWantOf(verdict: Verdict, { theirs, ours }: PackageFolder): boolean {
  if (passed(verdict) || !holdsPackages(theirs) || holdsPackages(ours)) return false;
  if (verdict.status === 'could_not_run' || verdict.output.includes(ours)) return true;
  const shelves = [theirs, ...sitePackages(theirs)];
  return [...verdict.output.matchAll(NOT_FOUND)].some(([, name = '']) =>
    shelves.some((shelf) => existsSync(join(shelf, name)) || existsSync(join(shelf, `${name}.py`))),
  );
}

function sitePackages(venv: string): string[] {
  const lib = join(venv, 'lib');
  return holdsPackages(lib) ? readdirSync(lib).map((python) => join(lib, python, 'site-packages')) : [];
}
