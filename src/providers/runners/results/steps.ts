/**
 * Works out whether a failed check may have stopped before its last step, by following package scripts and Makefiles.
 */
import { readFileSync, statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import * as z from 'zod';

/**
 * One command of a check. It is `unknown` if it runs further steps that cannot be seen, or bails at the first failure.
 */
type Step = 'runner' | 'other' | 'unknown';

const MAX_DEPTH = 8;
const WORD = /(?:\\[\s\S]|'[^']*'|"(?:\\[\s\S]|[^"\\])*"|[<>]&|&>|[^\s;&|()'"\\])+/.source;
const TOKEN = new RegExp(String.raw`#.*|&&|\|\||[;&|()\n]|${WORD}`, 'g');
const PREFIX = /^(\w+=.*|env|cross-env|exec|time|npx|c8|nyc|[{}!])$/s;
const HARMLESS = /^(echo|printf|export|set|unset|exit|true|:|\.|source)$/;
const MANY =
  /^(for|while|until|if|case|xargs|eval|turbo|nx|lerna|run-[sp]|npm-run-all2?|concurrently|wireit|tox|nox|just|task)$/;
const WORKSPACES = /^(-r|--recursive|-ws|--workspaces?|workspaces?|-w|--filter|-F)(=|$)/;
const RUNNER =
  /^(vitest|jest|_?mocha|py\.?test(-3)?|unittest|--test|nextest|tape?|ava|bats|prove|rspec|phpunit|ctest)$/;
const MAY_RUN_TESTS = /^(go|cargo|node|tsx|python[\d.]*|react-scripts|craco|dotnet|mix|deno|bun|swift|ruby|.*\.py)$/;
const BAILS = /^(--bail|--exitfirst|--maxfail|--?fail-?fast|--stop-on-(failure|error|defect))(=(?!0|false)|$)/;
const manifestSchema = z.object({ scripts: z.record(z.string(), z.string()) });

/** `runs` is the number of runner invocations that reported results. */
export function mayHaveStepsLeft(script: string, cwd: string, runs: number): boolean {
  const steps = stepsOf(script, cwd, 0);
  if (steps.includes('unknown')) return true;
  if (steps.length <= 1) return false;
  return steps.at(-1) !== 'runner' || runs < steps.filter((step) => step === 'runner').length;
}

/** The words of each command. What follows `|` or `||` belongs to the step before it, and is left out. */
function commandsOf(script: string): string[][] {
  const commands: string[][] = [[]];
  let attached = false;
  for (const [token] of script.replaceAll('\\\n', ' ').matchAll(TOKEN)) {
    if (token.startsWith('#')) continue;
    if (token.startsWith('|')) attached = true;
    else if (/^(&&|[;&()\n])$/.test(token)) {
      attached = false;
      commands.push([]);
    } else if (!attached) commands.at(-1)?.push(token.replace(/'([^']*)'|"([^"]*)"/g, '$1$2'));
  }
  return commands;
}

function stepsOf(script: string, start: string, depth: number): Step[] {
  if (depth > MAX_DEPTH) return ['unknown'];
  let cwd = start;
  return commandsOf(script).flatMap((command): Step[] => {
    const first = command.findIndex((word, index) => !PREFIX.test(word) && !(index > 0 && word.startsWith('-')));
    const [path, ...args] = first < 0 ? [] : command.slice(first);
    if (path === undefined || HARMLESS.test(path)) return [];
    if (path !== 'cd') return stepsOfProgram(path, args, cwd, depth + 1);
    cwd = resolve(cwd, args[0] ?? '.');
    return [];
  });
}

function stepsOfProgram(path: string, args: string[], cwd: string, depth: number): Step[] {
  const program = basename(path);
  const words = [program, ...args.map((arg) => basename(arg).replace(/\.[cm]?js$/, ''))];
  const isPytest = words.some((word) => /^py\.?test/.test(word));
  if (MANY.test(program) || args.some((arg) => BAILS.test(arg) || (isPytest && /^-[qvs]*x/.test(arg))))
    return ['unknown'];
  if (/^g?make$/.test(program)) return stepsOfMake(args, cwd, depth);
  if (/^(mvn[wd]?|gradlew?)$/.test(program)) return [hasModules(cwd) ? 'unknown' : 'runner'];
  if (/^(npm|pnpm|yarn|bun)$/.test(program)) {
    const steps = stepsOfPackage(program, args, cwd, depth);
    if (steps) return steps;
  }
  if (/^(ba|da|z)?sh$/.test(program)) {
    const operand = args.find((arg) => !arg.startsWith('-')) ?? '';
    const script = args.some((arg) => /^-\w*c$/.test(arg)) ? operand : read(cwd, operand);
    return script === null ? ['unknown'] : stepsOf(script, cwd, depth);
  }
  if (words.some((word) => RUNNER.test(word)) && !args.includes('install')) return ['runner'];
  const script = path.includes('/') ? read(cwd, path) : null;
  if (script !== null && /^(#!.*\b(ba|da|z)?sh\b|(?!#!))/.test(script) && !script.includes('\0'))
    return stepsOf(script, cwd, depth);
  return [MAY_RUN_TESTS.test(program) && /test|spec/.test([program, ...args].join(' ')) ? 'runner' : 'other'];
}

/** Null if the command runs no script. */
function stepsOfPackage(program: string, args: string[], start: string, depth: number): Step[] | null {
  const own = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  if (own.some((arg) => WORKSPACES.test(arg))) return ['unknown'];
  const { cwd, operands } = withoutOptions(own, /^(--prefix|--cwd|--dir|-C)$/, start);
  const explicit = /^run(-script)?$/.test(operands[0] ?? '');
  const name = operands[explicit ? 1 : 0]?.replace(/^t$/, 'test') ?? '';
  if (program === 'bun' && !explicit) return null;
  const scripts = scriptsIn(cwd);
  if (!Object.hasOwn(scripts, name)) return explicit || name === 'test' ? ['unknown'] : null;
  return [`pre${name}`, name, `post${name}`].flatMap((each) => stepsOf(scripts[each] ?? '', cwd, depth));
}

function scriptsIn(cwd: string): Record<string, string> {
  try {
    return manifestSchema.parse(JSON.parse(read(cwd, 'package.json') ?? '')).scripts;
  } catch {
    return {};
  }
}

function stepsOfMake(args: string[], start: string, depth: number): Step[] {
  const { cwd, operands } = withoutOptions(args, /^(-C|--directory)$/, start);
  const text = (read(cwd, 'GNUmakefile') ?? read(cwd, 'Makefile') ?? read(cwd, 'makefile'))?.replaceAll('\\\n', ' ');
  if (text === undefined || args.includes('-f')) return ['unknown'];
  const variables = new Map([['MAKE', 'make']]);
  for (const [, name = '', value = ''] of text.matchAll(/^(?:export )?(\w+) *[:?]*= *(.*)/gm))
    variables.set(name, value);
  const expand = (line: string, left = 3): string =>
    line.replace(/\$[({](\w+)[)}]/g, (_all, name) => (left > 0 ? expand(variables.get(name) ?? '', left - 1) : ''));
  const rules = [
    ...text.matchAll(/^([^\s#:=][^:=\n]*):(?!:?=)([^\n#]*).*((?:\n(?:\t.*|#.*|(?=\n)))*)(\n(?:if|else))?/gm),
  ];
  const made = new Set<string>();
  const stepsOfTarget = (target: string, isGoal: boolean): Step[] => {
    if (made.has(target)) return [];
    made.add(target);
    const own = rules.filter(([, names = '']) => expand(names).split(/\s+/).includes(target));
    if (own.length === 0) return isGoal ? ['unknown'] : [];
    return own.flatMap(([, , head = '', recipe = '', conditional]): Step[] => {
      if (conditional) return ['unknown'];
      const [needs = '', ...inline] = expand(head).split(';');
      const script = `${inline.join(';')}\n${expand(recipe)}`.replace(/^\s*[@+-]+/gm, '');
      const before = needs.split(/\s+/).flatMap((need) => (need ? stepsOfTarget(need, false) : []));
      return [...before, ...stepsOf(script, cwd, depth)];
    });
  };
  const goals = operands.filter((operand) => !/=|^\d+$/.test(operand));
  const first = rules.find(([, names]) => !names?.startsWith('.'))?.[1]?.trim() ?? '';
  return (goals.length > 0 ? goals : [first]).flatMap((goal) => stepsOfTarget(goal, true));
}

/** `folderOption` matches the options that name another folder to work in. Redirections are dropped too. */
function withoutOptions(args: string[], folderOption: RegExp, start: string): { cwd: string; operands: string[] } {
  const words = args.flatMap((arg) => (arg.startsWith('--') ? arg.split('=').slice(0, 2) : [arg]));
  const option = words.findIndex((word) => folderOption.test(word));
  const isValue = (index: number): boolean =>
    (option >= 0 && index === option + 1) || /[<>]$/.test(words[index - 1] ?? '');
  const operands = words.filter((word, index) => !/^-|[<>]/.test(word) && !isValue(index));
  return { cwd: option < 0 ? start : resolve(start, words[option + 1] ?? '.'), operands };
}

/** Maven and Gradle skip the modules that follow one that fails. */
function hasModules(cwd: string): boolean {
  const texts = ['pom.xml', 'settings.gradle', 'settings.gradle.kts'].map((name) => read(cwd, name) ?? '');
  return texts.some((text) => /<modules>|^\s*include\b/m.test(text));
}

function read(cwd: string, name: string): string | null {
  try {
    const file = statSync(resolve(cwd, name));
    return file.isFile() && file.size < 1_000_000 ? readFileSync(resolve(cwd, name), 'utf8') : null;
  } catch {
    return null;
  }
}
