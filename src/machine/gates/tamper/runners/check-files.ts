/** Follows each check through package scripts, make and shell scripts to find the files that it uses as tests. */
import type { Check } from '../../../../state/model/plan/check.ts';
import { languageOf } from '../../../../state/model/proof/syntax.ts';
import { folderOf, isCode, joinPath, nameOf } from '../layout.ts';
import type { Read } from '../types.ts';
import { MAKEFILES, rulesOf } from './makefile.ts';
import { parsePackage } from './package-json.ts';

/** One command in a shell line. */
interface Command {
  words: string[];
  /** Its input or output is piped or captured, which suggests a program under test and not a test. */
  piped: boolean;
}

const PIECE = /\d?[<>]+&?|&&|\|\||\$\(|[;|&()`\n]|#.*|(?:\\.|'[^']*'|"(?:\\.|[^"\\])*"|\$(?!\()|[^\s;|&()<>`'"\\$])+/g;
const PREFIX =
  /^(\w+=.*|-.*|\d+[smh]?|if|then|else|do|\{|env|exec|time|timeout|command|cross-env|npx|bunx|c8|nyc|xvfb-run)$/s;

function commandsOf(line: string): Command[] {
  const pieces = (line.replace(/\\\r?\n/g, ' ').match(PIECE) ?? []).filter((piece) => !piece.startsWith('#'));
  const commands: Command[] = [];
  let current: Command = { words: [], piped: false };
  for (const [index, piece] of pieces.entries()) {
    const next = pieces[index + 1] ?? '';
    if (/^(&&|\|\||\$\(|[;|&()`\n])$/.test(piece)) {
      current.piped ||= piece === '|' && !/^(tee|tail|head|cat|tap-.*)$/.test(next);
      commands.push(current);
      current = { words: [], piped: /^(\$\(|[|`])$/.test(piece) };
    } else if (/^\d?[<>]/.test(piece)) current.piped ||= piece === '<';
    else if (!/^\d?[<>]/.test(pieces[index - 1] ?? ''))
      current.words.push(piece.replace(/'([^']*)'|"([^"]*)"/g, '$1$2'));
  }
  return [...commands, current].map(({ words, piped }) => ({ words: unwrap(words), piped }));
}

function unwrap(words: string[]): string[] {
  const [first = '', second = ''] = words;
  if (/^(uv|poetry|pipenv|pdm) run$|^(npm|pnpm|yarn) exec$/.test(`${first} ${second}`)) return unwrap(words.slice(2));
  return PREFIX.test(first) ? unwrap(words.slice(1)) : words;
}

export interface CheckFiles {
  /** Scripts that a check calls as its test. */
  scripts: Set<string>;
  /** Files that a check passes to its runner as config. */
  configs: Set<string>;
  /** Files that a check compares an output with, or runs as doctests. */
  expected: Set<string>;
  /** The targets that checks call, by makefile. */
  targets: Map<string, Set<string>>;
}

interface Walk extends CheckFiles {
  read: Read;
  seen: Set<string>;
}

interface Place {
  dir: string;
  /** Inside a package script or make target that is named as a test. */
  testing: boolean;
}

const INTERPRETER = /^(sh|bash|zsh|dash|source|\.|node|tsx|ts-node|bun|deno|python[\d.]*|ruby|perl|php)$/;
const RUNNER = /^(jest|vitest|mocha|ava|playwright|cypress|pytest|bats)$/;
const LOADS_CONFIG = /^(-r|-c|--require|--import|--loader|--config|--test-reporter)$/;
const TEST_WORD = /(^|[._:-])(tests?|runtests|checks?|verify|smoke|e2e|ci|acceptance|selftest)([._:-]|$)/i;
const TOOL_WORD = /(^|[._:-])(lint|validate|typecheck|assert)([._:-]|$)/i;
const TOOL_FOLDER = /(^|\/)(scripts?|tools|ci|hack|checks|\.github)\//;
const PROGRAM = /(^|\/)(src|lib|app|cmd|dist|build)\/|(^|\/)(index|main|app|cli|server|build|setup|manage)(\.\w+)?$/;
const BUILD_TARGET = /^(all|build|default|run|start|install|clean|dist)$|[./]/;

export async function checkFilesOf(checks: readonly Check[], read: Read): Promise<CheckFiles> {
  const walk: Walk = {
    scripts: new Set(),
    configs: new Set(),
    expected: new Set(),
    targets: new Map(),
    read,
    seen: new Set(),
  };
  for (const { run, cwd = '' } of checks) await followLine(run, { dir: joinPath('', cwd), testing: false }, walk);
  return walk;
}

async function followLine(line: string, place: Place, walk: Walk): Promise<void> {
  const key = JSON.stringify([line, place]);
  // The size limit stops a script that changes folder and calls itself, which never repeats a key.
  if (walk.seen.has(key) || walk.seen.size > 500) return;
  walk.seen.add(key);
  let { dir } = place;
  for (const command of commandsOf(line)) {
    const [program = '', ...args] = command.words;
    const here = { ...place, dir };
    if (program === 'cd') dir = /^[$/~]/.test(args[0] ?? '$') ? dir : joinPath(dir, args[0] ?? '');
    else if (/^(npm|pnpm|yarn)$/.test(program) || (program === 'bun' && !languageOf(args.at(-1) ?? ''))) {
      await followPackageScript(command, here, walk);
    } else if (/^g?make$/.test(program)) await followMake(args, here, walk);
    else await followProgram(command, here, walk);
  }
}

/** Returns the values of the options that match, and the remaining positional arguments. */
function takeOption(args: readonly string[], option: RegExp): { values: string[]; rest: string[] } {
  const words = args.flatMap((arg) => {
    const [name = '', ...value] = arg.split('=');
    return value.length > 0 && option.test(name) ? [name, value.join('=')] : [arg];
  });
  const isValue = (index: number): boolean => option.test(words[index - 1] ?? '');
  return {
    values: words.filter((_, index) => isValue(index)),
    rest: words.filter((word, index) => !isValue(index) && !word.startsWith('-')),
  };
}

async function followPackageScript({ words, piped }: Command, place: Place, walk: Walk): Promise<void> {
  const { values, rest } = takeOption(words.slice(1), /^(--prefix|--dir|--cwd|-C|-w|--workspace)$/);
  const dir = joinPath(place.dir, values[0] ?? '');
  const [name = '', ...args] = rest
    .filter((word) => !/^run(-script)?$/.test(word))
    .map((word) => (word === 't' ? 'test' : word));
  const testing = TEST_WORD.test(name);
  if (!testing && (piped || args.length > 0)) return;
  const scripts = parsePackage(await walk.read(joinPath(dir, 'package.json')))?.scripts ?? {};
  for (const script of [`pre${name}`, name, `post${name}`]) {
    const line = scripts[script];
    if (typeof line === 'string') await followLine(line, { dir, testing: testing && script === name }, walk);
  }
}

async function followMake(args: string[], place: Place, walk: Walk): Promise<void> {
  const dir = joinPath(place.dir, takeOption(args, /^(-C|--directory)$/).values[0] ?? '');
  const named = takeOption(args, /^(-f|--file)$/).values;
  const goals = takeOption(args, /^(-C|--directory|-f|--file)$/).rest.filter((word) => !/=|^\d+$/.test(word));
  for (const path of (named.length > 0 ? named : MAKEFILES).map((name) => joinPath(dir, name))) {
    const source = await walk.read(path);
    if (source === null) continue;
    const rules = rulesOf(source);
    const first = rules
      .flatMap(({ targets }) => targets)
      .filter((target) => !target.startsWith('.'))
      .slice(0, 1);
    const called = new Set(goals.length > 0 ? goals : first);
    for (const target of called) {
      if (!BUILD_TARGET.test(target)) walk.targets.set(path, (walk.targets.get(path) ?? new Set<string>()).add(target));
      for (const { prerequisites, recipe } of rules.filter(({ targets }) => targets.includes(target))) {
        for (const name of prerequisites) if (TEST_WORD.test(name) || TOOL_WORD.test(name)) called.add(name);
        for (const line of recipe)
          await followLine(expand(line, source), { dir, testing: TEST_WORD.test(target) }, walk);
      }
    }
    return;
  }
}

function expand(line: string, makefile: string): string {
  const settingOf = (name: string): string =>
    new RegExp(`^${name} *[:?]*= *(.*)`, 'm').exec(makefile)?.[1] ?? name.toLowerCase();
  return line.replace(/^[-+@]+/, '').replace(/\$[({](\w+)[)}]/g, (_, name: string) => settingOf(name));
}

async function followProgram({ words, piped }: Command, place: Place, walk: Walk): Promise<void> {
  const [program = '', ...args] = words;
  const name = nameOf(program);
  const inline = /^(ba|z|da)?sh$/.test(name) ? takeOption(args, /^-\w*c$/).values[0] : undefined;
  if (inline) return followLine(inline, place, walk);

  const { values, rest } = takeOption(args, LOADS_CONFIG);
  const comparesOutput = /^(diff|cmp)$/.test(name) && (args.includes('-') || rest.length === 1);
  const runsDoctests = args.includes('doctest');
  if (comparesOutput || runsDoctests) {
    // Skip docs and generated code: checks compare those to keep them up to date, so they are meant to change.
    const expected = rest.filter((file) => !isCode(file) && (runsDoctests || !file.endsWith('.md')));
    for (const file of expected) walk.expected.add(joinPath(place.dir, file));
    return;
  }
  const runsTests =
    RUNNER.test(name) || (INTERPRETER.test(name) && args.some((arg) => /^(--test|pytest|unittest)$/.test(arg)));
  if (runsTests) {
    for (const value of values) walk.configs.add(joinPath(place.dir, value));
    for (const file of rest.filter((arg) => languageOf(arg) && !PROGRAM.test(arg)))
      walk.scripts.add(joinPath(place.dir, file));
    return;
  }
  const interpreted = INTERPRETER.test(name);
  // With these options, an interpreter runs something else or only parses the file.
  const noScript = name.endsWith('sh') ? /^-n$/ : /^-[empc]$|^--(eval|check)$/;
  if (interpreted ? noScript.test(args[0] ?? '') : !program.includes('/')) return;
  const [file, ...operands] = interpreted ? rest.filter((arg) => arg !== 'run') : [program, ...rest];
  if (!file || /^[/$~]/.test(file) || piped) return;

  const path = joinPath(place.dir, file);
  if (!isTestScript(path, operands, place) || (await isEntryPoint(path, place, walk))) return;
  walk.scripts.add(path);
  const source = await walk.read(path);
  if (source && languageOf(path, source) === 'shell') await followLine(source, { ...place, testing: false }, walk);
}

/**
 * A check may also run the program that the task changes, so a script counts as a test only if it is named like one.
 */
function isTestScript(path: string, operands: string[], { testing }: Place): boolean {
  if (PROGRAM.test(path)) return false;
  const isTool = TOOL_FOLDER.test(path);
  const name = nameOf(path);
  if (operands.length > 0) return TEST_WORD.test(name) && (isTool || /^(check|verify|test)\.(ba)?sh$/.test(name));
  const prepares = /build|gen|compile|migrate|seed/.test(name);
  return (
    TEST_WORD.test(name) ||
    (isTool && TOOL_WORD.test(name)) ||
    (testing && !prepares && (isTool || name.startsWith('run')))
  );
}

async function isEntryPoint(path: string, { dir }: Place, { read }: Walk): Promise<boolean> {
  const manifest = joinPath(dir, 'package.json');
  const { main, bin } = parsePackage(await read(manifest)) ?? {};
  const entries = [main, ...(typeof bin === 'object' && bin ? Object.values(bin) : [bin])];
  return entries.some((entry) => typeof entry === 'string' && joinPath(folderOf(manifest), entry) === path);
}
