/**
 * Collects the result of each test that a check runs, without changing the user's repository.
 *
 * The check's shell loads hooks from a private folder (`install.ts`). They reach a runner at any depth through the
 * environment, and leave a record of each run (`records.ts`). Report files that the check writes take their place
 * (`reports.ts`), and TAP on stdout is the last resort.
 */
import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import type { Executor, ProgramRequest, ProgramResult } from '../../../machine/ports.ts';
import { plainText } from '../../../state/model/common/text.ts';
import type { Check } from '../../../state/model/plan/check.ts';
import type { TestResult, TestRun } from '../../../state/model/proof/test-results.ts';
import { installHooks } from './install.ts';
import { readRuns, SHIMS, type Shimmed } from './records.ts';
import { listReports, readFreshReports, usualReports } from './reports.ts';
import { mayHaveStepsLeft } from './steps.ts';
import { isTap, parseTap } from './tap.ts';
import type { Run } from './types.ts';

const MESSAGE_LIMIT = 500;

/**
 * Runs `request`, whose last argument is a shell script. `tests` is null if no known runner ran or its report cannot be
 * read, and holds no tests if a runner found none or `report` matched no fresh file.
 */
export async function runWithResults(
  exec: Executor,
  request: ProgramRequest,
  check: Pick<Check, 'run' | 'report'>,
  signal: AbortSignal,
): Promise<ProgramResult & { tests: TestRun | null }> {
  const { cwd } = request;
  const globs = check.report ? [check.report] : usualReports(check.run);
  const before = await listReports(globs, cwd).catch(() => null);

  const read = async ({ exit_code, stdout }: ProgramResult, folder?: string): Promise<TestRun | null> => {
    if (!before) return null;
    const runs = await readFreshReports(before, await listReports(globs, cwd));
    if (folder !== undefined) {
      runs.push(...(await readRuns(folder, cwd)));
      if (runs.length === 0 && isTap(stdout)) runs.push({ group: 'stdout', ...(await parseTap(stdout)) });
      if (runs.length === 0) return null;
    }
    const invocations = new Set(runs.map(({ group }) => group)).size;
    // A report that the user named, or a TAP plan that was met, shows that the run was complete.
    const isWhole = check.report !== undefined || (runs[0]?.group === 'stdout' && !check.run.includes('&&'));
    const cutShort = (): boolean =>
      exit_code === null ||
      runs.some(({ stopped }) => stopped) ||
      (!isWhole && mayHaveStepsLeft(check.run, cwd, invocations));
    return { tests: normalise(runs, exec.dir), partial: exit_code !== 0 && cutShort() };
  };

  if (check.report) {
    const result = await exec.run(request, signal);
    return { ...result, tests: await read(result).catch(() => null) };
  }
  return exec.withFolder(async (lent) => {
    // Name the folder `node_modules`, so that coverage tools and transpilers ignore the hooks.
    const folder = join(lent, 'node_modules');
    const plain = request.argv.at(-1) ?? '';
    const script = await installedPrograms(exec)
      .then((programs) => installHooks(folder, plain, programs))
      .catch(() => plain);
    const hooked = { ...request, argv: request.argv.with(-1, script), writable: [lent] };
    const result = await exec.run(hooked, signal);
    return { ...result, tests: await read(result, folder).catch(() => null) };
  });
}

async function installedPrograms(exec: Executor): Promise<Shimmed[]> {
  const names = Object.keys(SHIMS) as Shimmed[];
  const paths = await Promise.all(names.map((name) => exec.which(name)));
  return names.filter((_name, index) => paths[index]);
}

/** Normalises results so that runs compare: makes paths relative to the workspace, and sorts by file. */
function normalise(runs: readonly Run[], dir: string): TestResult[] {
  const roots = [realpathSync(dir), dir].sort((a, b) => b.length - a.length);
  const prefixes = roots.flatMap((root) => [`file://${encodeURI(root)}/`, `file://${root}/`, `${root}/`]);
  const relative = (text: string): string => {
    const inside = prefixes.reduce((rest, prefix) => rest.replaceAll(prefix, ''), text);
    return roots.reduce((rest, root) => rest.replaceAll(root, '.'), inside);
  };
  const tests = runs.flatMap((run) => run.tests);
  return tests
    .map(({ status, ...test }): TestResult => {
      const file = relative(test.file).replace(/^\.\//, '');
      const failed = status === 'failed' || status === 'broken';
      const message =
        failed &&
        relative(plainText(test.message ?? ''))
          .trim()
          .slice(0, MESSAGE_LIMIT);
      return { file, name: relative(test.name) || file || 'all tests', status, ...(message ? { message } : {}) };
    })
    .sort((a, b) => Number(a.file > b.file) - Number(a.file < b.file));
}
