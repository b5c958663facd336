/** Starts a host that outlives the terminal. The other side is `runDetachedHost`. */
import { spawn } from 'node:child_process';
import { closeSync, mkdirSync, openSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { CloopError, ERROR_KINDS, failed } from '../../state/model/common/errors.ts';
import type { Layout } from '../../state/store/layout.ts';

const reportSchema = z.object({
  warnings: z.array(z.string()),
  error: z.object({ kind: z.enum(ERROR_KINDS), message: z.string() }).optional(),
});
export type StartReport = z.infer<typeof reportSchema>;

/** Resolves with the new host's warnings, once it listens or has found that another host was quicker. */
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
