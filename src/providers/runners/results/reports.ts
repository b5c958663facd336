/** Reads the report files that a check writes itself. */
import { stat } from 'node:fs/promises';
import { parseJunit } from './junit.ts';
import { readReport } from './records.ts';
import { parseTap } from './tap.ts';
import type { Run } from './types.ts';

const USUAL = [
  { command: /\bmvn[wd]?\b/, glob: '**/target/{surefire,failsafe}-reports/TEST-*.xml' },
  { command: /\bgradlew?\b/, glob: '**/build/test-results/**/*.xml' },
];

/** Where the build tools that a command mentions write their reports. */
export function usualReports(command: string): string[] {
  return USUAL.filter((tool) => tool.command.test(command)).map(({ glob }) => glob);
}

/** Each file that matches, with a stamp that changes when it is written. */
export async function listReports(globs: readonly string[], cwd: string): Promise<Map<string, string>> {
  if (globs.length === 0) return new Map();
  const { glob } = await import('tinyglobby');
  const ignore = globs.some((each) => each.includes('node_modules')) ? [] : ['**/node_modules/**', '**/.git/**'];
  const paths = await glob(globs, { cwd, ignore, absolute: true, dot: true });
  const stamped = paths.sort().map(async (path) => {
    const { ino, size, ctimeNs } = await stat(path, { bigint: true });
    return [path, `${ino} ${size} ${ctimeNs}`] as const;
  });
  return new Map(await Promise.all(stamped));
}

/** Reads the files that changed between two listings. Throws if one is malformed. */
export async function readFreshReports(before: Map<string, string>, after: Map<string, string>): Promise<Run[]> {
  const runs: Run[] = [];
  for (const [path, stamp] of after) {
    if (before.get(path) === stamp) continue;
    const text = (await readReport(path)).trimStart();
    const run = text.startsWith('<') ? { tests: await parseJunit(text), stopped: false } : await parseTap(text);
    runs.push({ group: path, ...run });
  }
  return runs;
}
