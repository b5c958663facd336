/** What a check's command, and its output, say about it. */

import { oneLine } from '../common/text.ts';
import type { Check, Verdict } from '../plan/check.ts';

const LOOKS_AT_TEXT =
  /^(!\s*)?([ef]?grep|rg|test|\[\[?|ls|cat|head|tail|wc|stat|diff|cmp|jq|sed|awk|tr|cd|echo|true|exit|git (grep|ls-files))(\s|$)/;
const READS_CODE =
  /lint|format|\bfmt|prettier|biome|\btsc\b|type-?check|check-types|\btypes\b|mypy|pyright|ruff|flake8|black|clippy|\bvet\b|rubocop|phpstan|shellcheck|--check\b|\bbuild\b/;
const RUNS_TESTS = /(^|[\s:])(py|unit|vi)?test($|[\s:])|--test\b|jest|mocha|spec\b/;

const NO_PROGRAM = /^(?:\S*sh|\S+): (?:\d+: |line \d+: )?(\S+): (?:command )?not found$/m;
const SHELL_SYNTAX = /^\S*sh: (?:\d+|-c: line \d+): (?:Syntax error|syntax error|unexpected EOF).*/m;

/** It reads files, and runs none of the project's code. */
export function matchesTextOnly({ run }: Check): boolean {
  const bare = run.replace(/'[^']*'/g, "''").replace(/"[^"$`]*"/g, '""');
  const commands = bare.split(/&&|\|\||\$\(|[|;\n`]/).map((command) => command.trim());
  return commands.every((command) => command === '' || LOOKS_AT_TEXT.test(command));
}

/** A linter, a formatter, a type checker or a build. */
export function readsCodeOnly({ run }: Check): boolean {
  return run.split(/&&|\|\||[;\n]/).every((command) => READS_CODE.test(command) && !RUNS_TESTS.test(command));
}

/** Why no change could make a check pass, if it fails in the same way before and after one. */
export function whyUnrunnable(
  { run }: Check,
  before: Verdict,
  after: Verdict,
): { cause: string; program?: string } | null {
  const [was, program] = [before, after].map(
    ({ output, exit_code }) => exit_code === 127 && NO_PROGRAM.exec(output)?.[1],
  );
  if (program && was === program) return { cause: `there is no program "${program}"`, program };
  if (before.output !== after.output) return null;
  const syntax = SHELL_SYNTAX.exec(after.output)?.[0];
  if (syntax) return { cause: `the shell cannot read it (${oneLine(syntax)})` };
  const words = run.split(/\s+/);
  const isProse =
    words.length > 3 &&
    words.every((word) => /^[\p{L}\d]+[.,]?$/u.test(word)) &&
    /\b(the|that|is|are|should|sure|must|all|each)\b/.test(run);
  return isProse ? { cause: 'it is a sentence' } : null;
}

/** How runtimes and compilers say that code did not load, or lacks what was asked for by name. */
const LOAD_FAILURE =
  /cannot find (module|package|symbol|function|name|value|type|'.+' in scope)|ERR_MODULE_NOT_FOUND|failed to (load|resolve)|does not provide an export|ImportError|No module named|SyntaxError|IndentationError|LoadError|can't open|cannot open|error TS\d+|could not compile|build failed|compilation (error|fail)|unresolved (reference|import)|error CS\d+|CompileError|Parse error|undefined: /i;
const MISSING_NAME =
  /is not (a function|a constructor|defined|available)|has no attribute|NameError|undefined (method|function|local)|uninitialized constant|not found|No such file/i;

export function failsToLoad(output: string): boolean {
  return LOAD_FAILURE.test(output);
}

/** Whether a failure is only due to one of these names being undefined. */
export function failsForWantOf(names: ReadonlySet<string>, output: string): boolean {
  const complaints = output.split('\n').filter((line) => LOAD_FAILURE.test(line) || MISSING_NAME.test(line));
  return complaints.some((line) =>
    line.match(/[\w$]+(?:[.-]\w+)*/g)?.some((word) => [word, ...word.split('.')].some((each) => names.has(each))),
  );
}
