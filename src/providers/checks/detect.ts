import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import type { Check } from '../../state/model/check.ts';

/** The commands that test the project in this folder: one for each ecosystem in it, or else its make target. */
export function detectChecks(dir: string): Check[] {
  const found = [nodeTests, pythonTests, cargoTests, goTests].flatMap((detect) => detect(dir) ?? []);
  const commands = found.length > 0 ? found : [makeTests(dir) ?? []].flat();
  return commands.map((run) => ({ run }));
}

const manifestSchema = z.object({
  scripts: z.object({ test: z.string().optional() }).nullish(),
  packageManager: z.string().optional().catch(undefined),
});
const NPM_PLACEHOLDER = /^echo "Error: no test specified"( && exit 1)?$/;
const LOCK_FILES = { 'pnpm-lock.yaml': 'pnpm', 'yarn.lock': 'yarn' };

function nodeTests(dir: string): string | null {
  if (!has(dir, 'package.json')) return null;
  const manifest = readManifest(dir);
  // A manifest that cannot be read keeps its check, which then fails: breaking it must not be a way to pass.
  const script = manifest?.scripts?.test?.trim();
  if (manifest && (!script || NPM_PLACEHOLDER.test(script))) return null;
  const declared = manifest?.packageManager?.match(/^(npm|pnpm|yarn)(?:@|$)/)?.[1];
  const locked = Object.entries(LOCK_FILES).find(([file]) => has(dir, file))?.[1];
  return `${declared ?? locked ?? 'npm'} test`;
}

function readManifest(dir: string): z.infer<typeof manifestSchema> | null {
  try {
    return manifestSchema.parse(JSON.parse(read(dir, 'package.json').replace(/^\uFEFF/, '')));
  } catch {
    return null;
  }
}

const PYTEST_SECTIONS = { 'pyproject.toml': '[tool.pytest', 'setup.cfg': '[tool:pytest]', 'tox.ini': '[pytest]' };
const PYTEST_FILES = ['pytest.ini', '.pytest.ini', 'pytest.toml', 'conftest.py'];
const PYTHON_TEST = /^(test_.*|.*_test)\.py$/;

function pythonTests(dir: string): string | null {
  const configured =
    PYTEST_FILES.some((file) => has(dir, file)) ||
    Object.entries(PYTEST_SECTIONS).some(([file, section]) => read(dir, file).includes(section));
  const tested = holdsPythonTests(dir, 0) || ['tests', 'test'].some((name) => holdsPythonTests(join(dir, name), 2));
  if (!configured && !tested) return null;
  if (has(dir, 'uv.lock')) return 'uv run pytest';
  if (has(dir, 'poetry.lock') || read(dir, 'pyproject.toml').includes('[tool.poetry]')) return 'poetry run pytest';
  const python = ['.venv/bin/python', 'venv/bin/python'].find((path) => has(dir, path)) ?? 'python3';
  return `${python} -m pytest`;
}

function holdsPythonTests(dir: string, depth: number): boolean {
  try {
    return readdirSync(dir, { withFileTypes: true }).some((entry) =>
      entry.isDirectory()
        ? depth > 0 && entry.name !== 'fixtures' && holdsPythonTests(join(dir, entry.name), depth - 1)
        : PYTHON_TEST.test(entry.name),
    );
  } catch {
    return false;
  }
}

function cargoTests(dir: string): string | null {
  if (!has(dir, 'Cargo.toml')) return null;
  return /^\[workspace\]/m.test(read(dir, 'Cargo.toml')) ? 'cargo test --workspace' : 'cargo test';
}

function goTests(dir: string): string | null {
  return has(dir, 'go.mod') ? 'go test ./...' : null;
}

function makeTests(dir: string): string | null {
  const makefile = ['GNUmakefile', 'makefile', 'Makefile'].find((file) => has(dir, file));
  if (!makefile) return null;
  const rules = [...read(dir, makefile).matchAll(/^([^\s#:=][^#:=\n]*)::?(?![:=])/gm)];
  const targets = rules.flatMap(([, names = '']) => names.split(/\s+/));
  const target = ['test', 'check'].find((name) => targets.includes(name));
  return target ? `make ${target}` : null;
}

function has(dir: string, file: string): boolean {
  return existsSync(join(dir, file));
}

/** Empty if it cannot be read. */
function read(dir: string, file: string): string {
  try {
    return readFileSync(join(dir, file), 'utf8');
  } catch {
    return '';
  }
}
