import { constants } from 'node:os';
import type { CheckResult, Executor, ProgramRequest, ProgramResult } from '../../machine/ports.ts';
import { parseDuration } from '../../state/model/common/text.ts';
import type { Env } from '../../state/model/common/values.ts';
import { type Check, checkName, type Verdict } from '../../state/model/plan/check.ts';
import { isComment } from '../../state/model/proof/syntax.ts';
import { isGreen, isRed, labelOf, type TestResult, type TestRun } from '../../state/model/proof/test-results.ts';
import { pathGuard } from '../paths.ts';
import { parse } from '../syntax/tree-sitter.ts';
import { runWithResults } from './results/index.ts';

export interface CheckOptions {
  pane?: string;
  default_timeout_ms: number;
  env?: Env;
}

/** Runs a check with the shell. If `signal` aborts, rejects once the check's processes are gone. */
export async function runCheck(
  exec: Executor,
  check: Check,
  options: CheckOptions,
  signal: AbortSignal,
): Promise<CheckResult> {
  let tests: TestRun | null = null;
  const script = await strictScript(check.run);
  // Python would reuse stale bytecode for a file that was rewritten with the same size in the same second.
  const env = { PYTHONDONTWRITEBYTECODE: '1', ...options.env };
  const verdict = await run(exec, check, { ...options, env }, signal, async (request) => {
    const result = await runWithResults(exec, { ...request, argv: ['sh', '-c', script] }, check, signal);
    tests = result.tests;
    return result;
  });
  return {
    ...verdict,
    tests,
    status: verdict.status === 'passed' && hidesFailure(check, tests) ? 'failed' : verdict.status,
  };
}

/** Redacts test names and messages. They are read from files, so they bypass the redaction of the check's output. */
export function withoutSecrets({ tests, ...verdict }: CheckResult, redact: (text: string) => string): CheckResult {
  const hide = ({ name, message, ...test }: TestResult): TestResult => ({
    ...test,
    name: redact(name),
    message: message && redact(message),
  });
  return { ...verdict, tests: tests && { ...tests, tests: tests.tests.map(hide) } };
}

export function runCommand(
  exec: Executor,
  command: Check,
  options: CheckOptions,
  signal: AbortSignal,
): Promise<Omit<Verdict, 'tree' | 'tests'>> {
  return run(exec, command, options, signal, (request) => exec.run(request, signal));
}

async function run(
  exec: Executor,
  check: Check,
  options: CheckOptions,
  signal: AbortSignal,
  start: (request: ProgramRequest) => Promise<ProgramResult>,
): Promise<Omit<Verdict, 'tree' | 'tests'>> {
  signal.throwIfAborted();
  const command = checkName(check);
  const cwd = pathGuard(exec.dir)(check.cwd ?? '.');
  if ('refused' in cwd) {
    const output = `Could not run: its folder ${check.cwd ?? exec.dir} ${cwd.refused}.`;
    return { status: 'could_not_run', command, exit_code: null, output, duration_ms: 0 };
  }

  const { exit_code, problem, output, duration_ms } = await start({
    argv: ['sh', '-c', check.run],
    cwd: cwd.path,
    // Test runners that would otherwise watch for changes run once under CI.
    env: { CI: exec.env.CI ?? (process.env.CI || 'true'), ...options.env },
    timeout_ms: parseDuration(check.timeout ?? '') ?? options.default_timeout_ms,
    pane: options.pane,
  });
  const cause = exit_code === null ? problem : explainShellExit(exit_code);
  if (cause === null) return { status: exit_code === 0 ? 'passed' : 'failed', command, exit_code, output, duration_ms };
  const explained = `${output.trimEnd()}\nCould not run: ${cause}.`.trimStart();
  return { status: 'could_not_run', command, exit_code, output: explained, duration_ms };
}

/**
 * Whether a check exited 0 although a test failed, as with `| tee` or `|| true`. Not if the check negates or inspects
 * the run, since it may be expecting that failure.
 */
function hidesFailure({ run }: Check, results: TestRun | null): boolean {
  if (!results || /(^|[\s;&|(])(!|if|grep)\s|\$\?|&& exit 1/.test(run)) return false;
  const green = new Set(results.tests.filter(isGreen).map(labelOf));
  return results.tests.some((test) => isRed(test) && !green.has(labelOf(test)));
}

const FATAL_SIGNALS = ['SIGHUP', 'SIGINT', 'SIGILL', 'SIGABRT', 'SIGBUS', 'SIGKILL', 'SIGSEGV', 'SIGTERM'] as const;

/** Explains an exit code that comes from the shell itself. Null for a command's own. */
function explainShellExit(code: number): string | null {
  if (code === 126) return 'a command is not executable (exit 126)';
  if (code === 127) return 'a command was not found (exit 127)';
  const killer = FATAL_SIGNALS.find((name) => 128 + constants.signals[name] === code);
  return killer ? `a command was killed by ${killer} (exit ${code})` : null;
}

/** A check's text as a script that fails when any of its lines does. */
async function strictScript(text: string): Promise<string> {
  // Leave a script alone if it reads `$?` or uses `set +e`, since it handles failures itself.
  if (!text.trim().includes('\n') || /\$\?|\bset \+\w*e/.test(text)) return text;
  const tree = await parse('check.sh', text);
  // `set -e` ignores a line that starts with `!` or fails before `&&`, so each line is followed by `(exit $?)`.
  const ends = (tree && !tree.hasErrors ? tree.root.children : [])
    .filter((node) => !isComment(node) && node.type !== '&')
    .map(({ end }) => end + (/^[ \t;]*(#.*)?(?=\r?\n)/.exec(text.slice(end))?.[0].length ?? Number.NaN))
    .filter((end) => !Number.isNaN(end));
  const starts = [0, ...new Set(ends)];
  const lines = starts.map((start, index) => text.slice(start, starts[index + 1]));
  return `set -e; ${lines.join('\n(exit $?)')}`;
}
