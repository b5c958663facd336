import { spawn } from 'node-pty';
import { failed } from '../../state/model/common/errors.ts';

const TIMEOUT_MS = 10_000;

/** Throws unless a shell can be run in a real PTY. */
export async function probeTerminal(): Promise<void> {
  const pty = spawn('/bin/sh', ['-c', 'test -t 0 && test -t 1'], {});
  const limit = setTimeout(() => pty.kill('SIGKILL'), TIMEOUT_MS);
  const { exitCode, signal } = await new Promise<{ exitCode: number; signal?: number }>((resolve) =>
    pty.onExit(resolve),
  );
  clearTimeout(limit);
  if (exitCode !== 0 || signal) throw failed('a shell in it failed');
}
