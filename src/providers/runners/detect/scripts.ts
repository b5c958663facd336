import { basename } from 'node:path';
import picomatch from 'picomatch';
import type { ProjectCheck } from '../../../state/model/plan/check.ts';

/** A command that the project has named: a package script, a Deno task, a make target and so on. */
export interface Script {
  tool: 'package' | 'deno' | 'composer' | 'make' | 'just';
  name: string;
  /** The shell command that starts it. */
  run: string;
  lines: string[];
  /** Scripts of the same tool that run with it: prerequisites, and `pre` and `post` hooks. */
  needs: string[];
  /** The workspace member that declares it, if the root does not. */
  member?: string;
  /** True if it has required arguments, and so cannot be a check by itself. */
  takesArguments?: boolean;
}

/** What one ecosystem's detector finds in a folder. */
export interface Found {
  scripts?: Script[];
  /** The project's own test script. */
  declared?: Script;
  /** Test commands that only the project's layout suggests. */
  inferred?: ProjectCheck[];
}

/** Everything that a script runs. */
export interface Trace {
  /** The script itself, and each script that it calls. */
  scripts: Set<Script>;
  /** The commands that those scripts run, unquoted, leaving out the ones that only print or set up. */
  commands: string[];
}

const SETUP =
  /^((echo|printf|true|exit|set|touch|mkdir|cd)( |$)|(npm|pnpm|yarn|bun|composer|bundle|poetry|uv|(\S*python3? -m )?\S*pip3?) (ci|install|sync)\b|Composer\\Config::)/;

export function trace(start: Script, all: Script[]): Trace {
  const scripts = new Set<Script>();
  const commands = new Set<string>();

  function visit(script: Script, args: string[], callers: Script[]): void {
    // Visit a script again only if it has arguments, which make it another command. Never follow recursion.
    if (callers.includes(script) || (scripts.has(script) && args.length === 0)) return;
    const chain = [...callers, script];
    scripts.add(script);
    const siblings = all.filter(({ member }) => member === script.member);
    for (const name of script.needs) {
      const needed = siblings.find((each) => each.tool === script.tool && each.name === name);
      if (needed) visit(needed, [], chain);
      // A prerequisite that is not a file name may be a target of an included file.
      else if (!/[./]/.test(name)) commands.add(`${script.tool} ${name}`);
    }
    for (const line of script.lines) {
      let folder = script.member;
      const parts = splitCommands(line);
      for (const part of parts) {
        const words = part === parts.at(-1) ? [...part, ...args] : part;
        if (words[0] === 'cd') folder = words[1];
        if (SETUP.test(words.join(' '))) continue;
        const called = folder === script.member ? calledBy(words, siblings, script.member ? [] : all) : [];
        for (const each of called) visit(each, flagsFor(each, words), chain);
        if (called.length === 0) commands.add([...(folder ? ['cd', folder, '&&'] : []), ...words].join(' '));
      }
    }
  }

  visit(start, [], []);
  return { scripts, commands: [...commands] };
}

/** Flags for the tool that starts a script, which the script never sees. */
const RUNNER_FLAG = /^(-s|-ws|--(silent|if-present|no-print-directory|parallel|sequential|workspaces)?)$/;

/** The flags that a call hands on to a script, as in `npm run eslint -- --fix`. */
function flagsFor({ name }: Script, words: string[]): string[] {
  const after = words.includes(name) ? words.slice(words.indexOf(name) + 1) : [];
  return after.filter((word) => word.startsWith('-') && !RUNNER_FLAG.test(word));
}

/** Words that come before a program without changing what it does. */
const PREFIX = /^(\w+=.*|npx|bunx|env|cross-env)$/;

/** Splits a line into commands and words, well enough to recognise them. It is not a shell parser. */
function splitCommands(line: string): string[][] {
  const commands: string[][] = [[]];
  for (const [token] of line.matchAll(/(?:"[^"]*"|'[^']*'|>&|[^\s;&|])+|[;&|\n]+/g)) {
    const words = commands.at(-1) ?? [];
    if (token.startsWith('#')) break;
    if (/^[;&|\n]/.test(token)) commands.push([]);
    else if (words.length > 0 || !PREFIX.test(token)) words.push(token.replace(/["']/g, '').replace(/^\(|\)$/g, ''));
  }
  return commands.filter((words) => words.length > 0).flatMap(withoutConcurrently);
}

/** Each argument of `concurrently` is a command, and `npm:lint` is short for `npm run lint`. */
function withoutConcurrently(words: string[]): string[][] {
  if (words[0] !== 'concurrently') return [words];
  const commands = words.slice(1).filter((word) => !word.startsWith('-'));
  return commands.flatMap((command) => splitCommands(command.replace(/^(\w+):/, '$1 run ')));
}

const IN_MEMBERS = /^(turbo|lerna|nx|workspaces?|-r|-ws|-F|--recursive|--workspaces?(=.*)?|--filter(=.*)?)$/;

/** The scripts that one command starts. */
function calledBy(words: string[], siblings: Script[], all: Script[]): Script[] {
  const [program = '', ...args] = words;
  const operands = args.filter((word) => !word.startsWith('-'));
  const first = operands.filter((word) => !['run', 'run-script', 'task'].includes(word)).slice(0, 1);
  const named = (tool: Script['tool'], globs: string[]) =>
    globs.flatMap((glob) => siblings.filter((script) => script.tool === tool && matches(script.name, glob)));
  const inMembers = () => all.filter(({ member, name }) => member && operands.includes(name));

  switch (basename(program)) {
    case 'npm':
    case 'pnpm':
    case 'yarn':
    case 'bun':
      if (words.some((word) => IN_MEMBERS.test(word)) || (program === 'npm' && args.includes('-w'))) return inMembers();
      if (args.some((word) => /^(--prefix|--cwd|--dir|-C)\b/.test(word))) return [];
      // `bun test` is Bun's own runner, not the script of that name.
      return program === 'bun' && operands[0] === 'test' ? [] : named('package', first);
    case 'turbo':
    case 'lerna':
    case 'nx':
      return inMembers();
    case 'node':
      return args[0] === '--run' ? named('package', first) : [];
    case 'run-s':
    case 'run-p':
    case 'npm-run-all':
      return named('package', operands);
    case 'deno':
      return operands[0] === 'task' ? named('deno', first) : [];
    case 'composer':
      return named('composer', first);
    case 'make':
      return args.some((word) => /^(-C|-f|--directory|--file)/.test(word)) ? [] : named('make', operands);
    case 'just':
      return named('just', operands);
    default:
      return [];
  }
}

function matches(name: string, glob: string): boolean {
  return name === glob || (glob.includes('*') && picomatch.isMatch(name, glob));
}

const RUNNER = /\b(pytest|unittest|rspec|phpunit|pest|(?:cargo|go|bun|deno|dotnet|swift|mix|rake) test)\b(?!\/)/;

/** Whether one of these commands starts the same test runner as `run`, in the same folder. */
export function runsSuiteOf(commands: string[], run: string): boolean {
  const runner = run.match(RUNNER)?.[1];
  return commands
    .filter((command) => !command.startsWith('cd '))
    .some((command) => command === run || (runner && command.match(RUNNER)?.[1] === runner));
}
