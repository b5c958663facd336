/** Both sides of starting a host that outlives the terminal. */
import { spawn } from 'node:child_process';
import { closeSync, mkdirSync, openSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { CloopError, ERROR_KINDS, failed, messageOf } from '../../state/model/common/errors.ts';
import type { Layout } from '../../state/store/layout.ts';

/** How long a new host waits for the client that started it. */
const FIRST_CLIENT_MS = 15_000;

const reportSchema = z.object({
  warnings: z.array(z.string()),
  error: z.object({ kind: z.enum(ERROR_KINDS), message: z.string() }).optional(),
});
type Report = z.infer<typeof reportSchema>;

/** Resolves, with what it had to mend, once the new host listens or has found that another was quicker. */
export function spawnHost(layout: Layout): Promise<string[]> {
  mkdirSync(layout.privateDir, { recursive: true, mode: 0o700 });
  const logPath = join(layout.privateDir, 'host.log');
  const log = openSync(logPath, 'a', 0o600);
  const child = spawn(process.execPath, [process.argv[1] ?? '', 'host'], {
    cwd: layout.folder,
    env: { ...process.env, CLOOP_HOME: layout.home },
    detached: true,
    stdio: ['ignore', log, log, 'ipc'],
  });
  closeSync(log);
  return new Promise((resolve, reject) => {
    child.once('error', reject);
    child.once('close', () => reject(failed(`The host exited as it started. Its log is ${logPath}`)));
    child.once('message', (message) => {
      const { warnings, error } = reportSchema.parse(message);
      child.disconnect();
      child.unref();
      if (error) reject(new CloopError(error.kind, error.message));
      else resolve(warnings);
    });
  });
}

/** The life of a detached host: until it has no run and no client, or is told to end. */
export async function runDetachedHost(layout: Layout): Promise<void> {
  const report = (message: Report): void => void (process.connected && process.send?.(message, () => {}));
  const { tryHosting } = await import('./serve.ts');
  const hosting = await tryHosting(layout, true).catch((error: unknown) => {
    report({
      warnings: [],
      error: { kind: error instanceof CloopError ? error.kind : 'failed', message: messageOf(error) },
    });
    throw error;
  });
  report({ warnings: hosting?.host.store.warnings ?? [] });
  if (!hosting) return;

  await new Promise<void>((resolve) => {
    hosting.host.onIdle = resolve;
    setTimeout(() => hosting.host.checkIdle(), FIRST_CLIENT_MS).unref();
    for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => resolve());
  });
  await hosting.stop();
}
