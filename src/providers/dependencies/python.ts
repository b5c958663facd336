/** Finds the Python environment that the user works with, when it lies outside their checkout. */
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import type { Executor } from '../../machine/ports.ts';
import { failed } from '../../state/model/common/errors.ts';

const TIMEOUT_MS = 60_000;
const MANIFESTS = ['pyproject.toml', 'setup.py', 'setup.cfg', 'Pipfile'];

/** Prints the interpreter, the folders that it imports from, and the packages that setuptools maps one by one. */
const PRINT_IMPORT_PATH = `import json, sys
mapped = [path for name, module in list(sys.modules.items()) if name.startswith("__editable__")
          for path in getattr(module, "MAPPING", {}).values()]
print(json.dumps({"python": sys.executable, "path": sys.path, "mapped": mapped}))`;
const importPathSchema = z.object({ python: z.string(), path: z.array(z.string()), mapped: z.array(z.string()) });

/** An interpreter without a virtualenv, such as conda's, and the folders of the user's that it imports from. */
export interface SharedPython {
  python: string;
  sources: string[];
}

export function isVirtualenv(dir: string): boolean {
  return existsSync(join(dir, 'pyvenv.cfg'));
}

export function sitePackages(venv: string): string[] {
  const lib = join(venv, 'lib');
  const folders = existsSync(lib) ? readdirSync(lib).map((python) => join(lib, python, 'site-packages')) : [];
  return folders.filter((folder) => existsSync(folder));
}

/** The virtualenv that Poetry or Pipenv manages for the project in `exec.dir`. */
export async function managedVirtualenv(exec: Executor, signal: AbortSignal): Promise<string | null> {
  const has = (name: string): boolean => existsSync(join(exec.dir, name));
  const usesPoetry =
    has('poetry.lock') ||
    (has('pyproject.toml') && readFileSync(join(exec.dir, 'pyproject.toml')).includes('[tool.poetry'));
  const argv = usesPoetry ? ['poetry', 'env', 'info', '--path'] : has('Pipfile') ? ['pipenv', '--venv'] : null;
  const dir = argv && (await stdoutOf(exec, argv, exec.dir, signal))?.trim();
  return dir && isVirtualenv(dir) ? dir : null;
}

/**
 * The system interpreter, if a workspace that used it would import the user's sources or install into their conda
 * environment. Otherwise null.
 */
export async function sharedPython(
  exec: Executor,
  isUsers: (path: string) => boolean,
  signal: AbortSignal,
): Promise<SharedPython | null> {
  if (!MANIFESTS.some((name) => existsSync(join(exec.dir, name)))) return null;
  const printed = await stdoutOf(exec, ['python3', '-B', '-c', PRINT_IMPORT_PATH], exec.dir, signal);
  const found = importPathSchema.safeParse(JSON.parse(/^\{.*\}$/m.exec(printed ?? '')?.[0] ?? 'null')).data;
  if (!found) return null;
  const sources = [...new Set([...found.path, ...found.mapped.map(dirname)])].filter(isUsers);
  return sources.length > 0 || process.env.CONDA_PREFIX ? { python: found.python, sources } : null;
}

/** Makes a virtualenv that sees the shared interpreter's packages, and receives any new installs. */
export async function makeOverlayVenv(
  { python }: SharedPython,
  dir: string,
  exec: Executor,
  signal: AbortSignal,
): Promise<void> {
  rmSync(dir, { recursive: true, force: true });
  const argv = [python, '-m', 'venv', '--without-pip', '--system-site-packages', dir];
  if ((await stdoutOf(exec, argv, dirname(dir), signal)) === null)
    throw failed(`${python} could not make a virtualenv for a workspace. Activate one of your own, then run again.`);
  for (const name of ['pip', 'pip3'])
    writeFileSync(join(dir, 'bin', name), '#!/bin/sh\nexec "$(dirname "$0")/python" -m pip "$@"\n', { mode: 0o755 });
}

async function stdoutOf(exec: Executor, argv: string[], cwd: string, signal: AbortSignal): Promise<string | null> {
  const { exit_code, stdout } = await exec.run({ argv, cwd, timeout_ms: TIMEOUT_MS, housekeeping: true }, signal);
  return exit_code === 0 ? stdout : null;
}
