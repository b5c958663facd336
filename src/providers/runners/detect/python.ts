import { basename, dirname, join } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import * as z from 'zod';
import { findExecutable } from '../../agents/clis/executable.ts';
import { containsFile, fileNames, findFiles, has, memberFolders, quote, read } from './files.ts';
import type { Found } from './scripts.ts';

const PYTEST_SECTIONS = { 'pyproject.toml': '[tool.pytest', 'setup.cfg': '[tool:pytest]', 'tox.ini': '[pytest]' };
const PYTEST_FILES = ['pytest.ini', '.pytest.ini', 'pytest.toml', 'conftest.py'];
const PYTHON_TEST = /^(test_.*|.*_test)\.py$/;
const TEST_FOLDERS = ['tests', 'test'];

export function python(dir: string): Found {
  const members = uvMembers(dir);
  const uv = members.length > 0 ? 'uv run --all-packages' : has(dir, 'uv.lock') && 'uv run';
  const files = testFiles(dir);
  const configured = configuresPytest(dir);
  if (!configured && files.length === 0) {
    // One run for each member: their test modules often share names, which pytest refuses in a single run.
    const tested = members.filter((member) => testFiles(join(dir, member)).length > 0);
    return { inferred: tested.map((member) => ({ run: `${uv} pytest ${quote(member)}` })) };
  }

  const poetry = has(dir, 'poetry.lock') || read(dir, 'pyproject.toml').includes('[tool.poetry]');
  const venv = ['.venv/bin/python', 'venv/bin/python'].find((path) => has(dir, path));
  const local = venv ?? 'python3';
  const declared = uv || (poetry && 'poetry run');
  // With a virtualenv but no uv or Poetry on the PATH, the user has installed the project some other way.
  const manager = declared && (!venv || findExecutable(declared.replace(/ .*/, ''), dir, process.env.PATH)) && declared;
  const pytest = manager ? `${manager} pytest` : `${local} -m pytest`;
  if (configured || !onlyUnittest(dir, files) || mentionsPytest(dir)) return { inferred: [{ run: pytest }] };

  const discover = `${manager ? `${manager} python` : local} -m unittest discover`;
  const fallbacks = discoveryOptions(dir, files).map((options) => ({ run: discover + options, unless: pytest }));
  return { inferred: [{ run: pytest, guess: true }, ...fallbacks] };
}

function testFiles(dir: string): string[] {
  const nested = TEST_FOLDERS.flatMap((folder) => [...findFiles(dir, folder, PYTHON_TEST, 2)]);
  return [...findFiles(dir, '.', PYTHON_TEST, 0), ...nested];
}

function configuresPytest(dir: string): boolean {
  return (
    PYTEST_FILES.some((file) => has(dir, file)) ||
    Object.entries(PYTEST_SECTIONS).some(([file, section]) => read(dir, file).includes(section))
  );
}

const LISTS_DEPENDENCIES =
  /^(pyproject\.toml|setup\.(py|cfg)|tox\.ini|noxfile\.py|Pipfile|.*requirements.*\.(txt|in))$/;

function mentionsPytest(dir: string): boolean {
  return (
    fileNames(dir).some((file) => LISTS_DEPENDENCIES.test(file) && read(dir, file).includes('pytest')) ||
    TEST_FOLDERS.some((folder) => containsFile(dir, folder, /^conftest\.py$/, 2))
  );
}

/** Matches tests that unittest would silently skip: plain functions, classes without a base, and users of pytest. */
const NEEDS_PYTEST = /^\s*(import|from) pytest\b|^(async )?def test|^class Test\w*(\((object)?\))?:/m;
const TEST_CASE = /^class \w+\([^)]*TestCase\b/m;

function onlyUnittest(dir: string, files: string[]): boolean {
  let found = false;
  for (const file of files) {
    const source = read(dir, file);
    if (NEEDS_PYTEST.test(source)) return false;
    found ||= TEST_CASE.test(source) && /^\s*(import|from) .*\bunittest\b/m.test(source);
  }
  return found;
}

/** Discovery descends only into packages, so each folder of tests outside one needs a run of its own. */
function discoveryOptions(dir: string, files: string[]): string[] {
  const options = files.map((file) => {
    let start = dirname(file);
    while (start !== '.' && has(dir, join(start, '__init__.py'))) start = dirname(start);
    const pattern = basename(file).startsWith('test') ? '' : " -p '*_test.py'";
    return (start === '.' ? '' : ` -s ${quote(start)}`) + pattern;
  });
  return [...new Set(options)].sort();
}

const globs = z.array(z.string()).default([]);
const uvSchema = z.object({
  tool: z.object({ uv: z.object({ workspace: z.object({ members: globs, exclude: globs }) }) }),
});

function uvMembers(dir: string): string[] {
  const text = read(dir, 'pyproject.toml');
  if (!text.includes('workspace')) return [];
  try {
    const { members, exclude } = uvSchema.parse(parseToml(text)).tool.uv.workspace;
    return memberFolders(dir, [...members, ...exclude.map((glob) => `!${glob}`)], 'pyproject.toml');
  } catch {
    return [];
  }
}
