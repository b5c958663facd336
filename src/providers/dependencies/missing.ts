/** Recognises a check that failed because a program, package or file is missing, not because the code is wrong. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, parse } from 'node:path';
import { passed, type Verdict } from '../../state/model/plan/check.ts';
import { sitePackages } from './python.ts';

/** How shells, env, make, Poetry and uv say that there is no such program. */
const NO_PROGRAM = [
  /^(?:\S*sh|\S+): (?:\d+: |line \d+: )?(?:exec: )?(\S+): (?:command )?not found$/m,
  /^(?:\S*env|make(?:\[\d+\])?): ['‘]?([^\s'’:]+)['’]?: No such file or directory$/m,
  /^Command not found: (\S+)$/m,
  /^error: Failed to spawn: `(\S+)`/m,
];
const ENDS_FOR_NO_PROGRAM = /Error 127|exit code 127|^Command not found: |^error: Failed to spawn: /m;
/** How Node and Python name a package that they cannot find. */
const NO_MODULE = /(?:Cannot find (?:module|package)|No module named) '?((?:@[\w.-]+\/)?\w[\w-]*(?:\.js)?)/g;
/** How Cargo, Go and Bundler report that packages are missing and cannot be fetched. */
const NO_PACKAGES =
  /^error: failed to (download|get `\S+` as a dependency)|\bgo: downloading [\s\S]*(dial tcp|lookup disabled)|Bundler::GemNotFound/m;
const NO_FILE =
  /no such file|ENOENT|not found|cannot (find|open)|can't open|unable to open|does not exist|no module named/i;
const PYTHON_TOOLS = /^(pytest|mypy|pyright|ruff|flake8|pylint|black|coverage|tox|nox)$/;
const IN_PACKAGES = /(^|\/)(node_modules|\.?venv|vendor)\//;

const OR_OTHER = 'or name other checks in verify.commands.';

/**
 * Explains a failure by a program or declared package that is not installed, or returns null. A missing script of the
 * project does not count, since a task may still write it.
 */
export function notInstalled(verdict: Verdict, dir: string): string | null {
  if (passed(verdict)) return null;
  const { output, exit_code } = verdict;
  const endedForNoProgram = exit_code === 127 || ENDS_FOR_NO_PROGRAM.test(output);
  const program = endedForNoProgram ? NO_PROGRAM.map((pattern) => pattern.exec(output)?.[1]).find(Boolean) : undefined;
  if (program && (!program.includes('/') || IN_PACKAGES.test(program)))
    return `${program} is not installed. Install it, or the project's packages, ${OR_OTHER}`;
  const declared = modulesIn(output).find((name) => isDeclared(name, dir));
  if (declared) return `the package ${declared} is not installed. Install the project's packages, ${OR_OTHER}`;
  return NO_PACKAGES.test(output) ? `the project's packages could not be fetched. Fetch them, ${OR_OTHER}` : null;
}

/** Whether a failed check names `path` in its command or in a "not found" error. */
export function reportsMissing({ command, output }: Verdict, path: string): boolean {
  const names = (text: string, name: string): boolean =>
    text.split(/[\s'"`=(),:;<>]+/).some((word) => `/${word}/`.includes(`/${name}/`));
  const { dir, name } = parse(path);
  const errorLines = output.split('\n').filter((line) => NO_FILE.test(line));
  const asModule = (line: string): boolean =>
    /module/i.test(line) && (names(line, join(dir, name)) || names(line, name));
  return names(command, path) || errorLines.some((line) => names(line, path) || asModule(line));
}

/** The sibling folders of the workspace, in `parent`, that a failed check's output may be reporting as missing. */
export function neighboursIn({ output }: Verdict, parent: string): string[] {
  if (!NO_FILE.test(output)) return [];
  return [...output.replaceAll(`${parent}/`, '../').matchAll(/\.\.\/(\w[\w.-]*)/g)].map(([, name = '']) => name);
}

/** Whether a failed check could not run, or lacked a module that this package folder has. */
export function reportsMissingPackage({ status, output }: Verdict, folder: string): boolean {
  const packageDirs = [folder, ...sitePackages(folder)];
  const has = (name: string): boolean =>
    packageDirs.some((packageDir) => existsSync(join(packageDir, name)) || existsSync(join(packageDir, `${name}.py`)));
  return status === 'could_not_run' || modulesIn(output).some(has);
}

function modulesIn(output: string): string[] {
  return [...output.matchAll(NO_MODULE)].map(([, name = '']) => name);
}

function isDeclared(name: string, dir: string): boolean {
  const read = (file: string): string => (existsSync(join(dir, file)) ? readFileSync(join(dir, file), 'utf8') : '');
  const forNode = [...read('package.json').matchAll(/"(?:devD|d)ependencies"\s*:\s*\{([^}]*)\}/g)];
  if (forNode.some(([, list]) => list?.includes(`"${name}"`))) return !existsSync(join(dir, 'node_modules', name));
  if (PYTHON_TOOLS.test(name)) return true;

  const project = name.replace(/[^\w]|_/g, '[-_]');
  const requirements = readdirSync(dir)
    .filter((file) => /^requirements.*\.txt$/.test(file))
    .map(read);
  const listed = [...read('pyproject.toml').matchAll(/^(?:dependencies|dev|test|tests)\s*=\s*\[([\s\S]*?)\]\s*$/gm)];
  const requirement = new RegExp(`(^|["'])${project}\\s*([<>=~!;["']|$)`, 'im');
  return [...requirements, ...listed.map(([, list = '']) => list)].some((text) => requirement.test(text));
}
