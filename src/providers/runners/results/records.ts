/** Reads what the hooks left: one record for each run of a runner. */

import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { cargo } from './cargo.ts';
import { go } from './go.ts';
import { parsePytestXml } from './junit.ts';
import type { Captured, Run, ShimmedRunner } from './types.ts';

/** The shimmed runners, by program name. To add one, list it here. Its records have that name as their extension. */
export const SHIMS = { go, cargo } satisfies Record<string, ShimmedRunner>;
export type Shimmed = keyof typeof SHIMS;

const MAX_BYTES = 50_000_000;

const runSchema = z.object({
  group: z.number(),
  stopped: z.boolean(),
  tests: z.array(
    z.object({
      file: z.string(),
      name: z.string(),
      status: z.enum(['passed', 'failed', 'skipped', 'broken']),
      message: z
        .string()
        .nullish()
        .transform((text) => text ?? undefined),
    }),
  ),
});

/** Reads a report. Throws unless it is a regular file within the size limit. */
export async function readReport(path: string): Promise<string> {
  const file = await stat(path);
  if (!file.isFile() || file.size > MAX_BYTES) throw new Error(`${path} is not a report that can be read`);
  return readFile(path, 'utf8');
}

async function readCaptured(path: string): Promise<Captured> {
  const [cwd = '', ...command] = (await readReport(path)).split('\n');
  const [stdout, stderr] = await Promise.all([readReport(`${path}.out`), readReport(`${path}.err`)]);
  const code = await readReport(`${path}.code`).then(Number, () => null);
  return { cwd, command: command.join(' '), stdout, stderr, code };
}

async function readRun(path: string, cwd: string): Promise<Run | null> {
  if (path.endsWith('.json')) return runSchema.parse(JSON.parse(await readReport(path)));
  if (path.endsWith('.xml')) return { group: path, ...(await parsePytestXml(await readReport(path), cwd)) };
  const [, runner] = Object.entries(SHIMS).find(([name]) => path.endsWith(`.${name}`)) ?? [];
  return runner ? { group: path, ...runner.parse(await readCaptured(path)) } : null;
}

/** Throws if a record is malformed. */
export async function readRuns(folder: string, cwd: string): Promise<Run[]> {
  const runs: Run[] = [];
  for (const name of await readdir(join(folder, 'runs')).catch(() => [])) {
    const run = await readRun(join(folder, 'runs', name), cwd);
    if (run) runs.push(run);
  }
  return runs;
}
