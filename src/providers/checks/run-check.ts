import { constants } from 'node:os';
import type { Executor } from '../../machine/ports.ts';
import { type Check, checkName, type Verdict } from '../../state/model/check.ts';
import type { Env } from '../../state/model/env.ts';
import { parseDuration } from '../../state/model/text.ts';
import { pathGuard } from '../paths.ts';

export interface CheckOptions {
  pane: string;
  default_timeout_ms: number;
  env?: Env;
}

/** Runs a check with the shell. Once `signal` aborts, it rejects as soon as the check is gone. */
export async function runCheck(
  exec: Executor,
  check: Check,
  options: CheckOptions,
  signal: AbortSignal,
): Promise<Omit<Verdict, 'tree'>> {
  signal.throwIfAborted();
  const command = checkName(check);
  const cwd = pathGuard(exec.dir)(check.cwd ?? '.');
  if ('refused' in cwd) {
    const output = `Could not run: its folder ${check.cwd ?? exec.dir} ${cwd.refused}.`;
    return { status: 'could_not_run', command, exit_code: null, output, duration_ms: 0 };
  }

  const { exit_code, problem, output, duration_ms } = await exec.run(
    {
      argv: ['sh', '-c', check.run],
      cwd: cwd.path,
      // Test runners that would otherwise watch for changes run once under CI.
      env: { CI: exec.env.CI ?? (process.env.CI || 'true'), ...options.env },
      timeout_ms: parseDuration(check.timeout ?? '') ?? options.default_timeout_ms,
      pane: options.pane,
    },
    signal,
  );
  const cause = exit_code === null ? problem : shellComplaint(exit_code);
  if (cause === null) return { status: exit_code === 0 ? 'passed' : 'failed', command, exit_code, output, duration_ms };
  const explained = `${output.trimEnd()}\nCould not run: ${cause}.`.trimStart();
  return { status: 'could_not_run', command, exit_code, output: explained, duration_ms };
}

const FATAL_SIGNALS = ['SIGHUP', 'SIGINT', 'SIGILL', 'SIGABRT', 'SIGBUS', 'SIGKILL', 'SIGSEGV', 'SIGTERM'] as const;

/** What the shell means by an exit code of its own. Null for one that a command gave. */
function shellComplaint(code: number): string | null {
  if (code === 126) return 'a command is not executable (exit 126)';
  if (code === 127) return 'a command was not found (exit 127)';
  const killer = FATAL_SIGNALS.find((name) => 128 + constants.signals[name] === code);
  return killer ? `a command was killed by ${killer} (exit ${code})` : null;
}
