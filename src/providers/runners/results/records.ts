/** Reads what the hooks left: one record for each run of a runner. */
import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import type { TestResult } from '../../../state/model/proof/test-results.ts';
import { parseCargo } from './cargo.ts';
import { parseGo } from './go.ts';
import { parsePytestXml } from './junit.ts';

const MAX_BYTES = 50_000_000;

export interface Run {
  /** Shared by the records of one invocation, such as the files of one `node --test`. */
  group: number | string;
  /** True if the runner may have stopped early, as when it bails at the first failure. */
  stopped: boolean;
  /** A `file` may be absolute, and an empty `name` stands for the whole file. */
  tests: TestResult[];
}

/** What go or cargo printed. */
export interface Captured {
  cwd: string;
  command: string;
  stdout: string;
  stderr: string;
  /** Null if it was killed. */
  code: number | null;
}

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
  if (path.endsWith('.go')) return { group: path, ...parseGo(await readCaptured(path)) };
  if (path.endsWith('.cargo')) return { group: path, ...parseCargo(await readCaptured(path)) };
  return null;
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
