import { execa } from 'execa';
import { failed } from '../../state/model/common/errors.ts';
import { loadEnv } from '../../state/store/env.ts';
import type { Layout } from '../../state/store/layout.ts';

/** The user's shell, in their own terminal. Null in `env` removes a variable. Gives its exit code. */
export async function runShell(
  layout: Layout,
  { dir, env }: { dir: string; env: Record<string, string | null> },
): Promise<number> {
  const program = process.env.SHELL || '/bin/sh';
  const variables = Object.fromEntries(Object.entries(env).map(([name, value]) => [name, value ?? undefined]));
  // Ctrl+C is meant for what runs in the shell.
  process.on('SIGINT', () => {});
  const result = await execa(program, {
    cwd: dir,
    env: { ...loadEnv(layout), ...variables },
    stdio: 'inherit',
    reject: false,
  });
  if (result.code) throw failed(`${program} could not start (${result.code}). Set SHELL to a shell that you have.`);
  return result.exitCode ?? 1;
}
