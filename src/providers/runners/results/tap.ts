/** Parses TAP, including subtests. */
import * as z from 'zod';
import type { TestResult } from '../../../state/model/proof/test-results.ts';
import type { Run } from './types.ts';

const mark = z.union([z.boolean(), z.string()]).optional();
const pointSchema = z.object({
  ok: z.boolean(),
  name: z.string().default(''),
  skip: mark,
  todo: mark,
  diag: z.record(z.string(), z.unknown()).nullish().catch(null),
});
const eventsSchema = z.array(z.tuple([z.string()], z.unknown()));

/** Requires a plan line (`1..N`) too, since other output may have lines that start with `ok`. */
export function isTap(text: string): boolean {
  return /^1\.\.\d+\s*(#.*)?$/m.test(text) && /^(not )?ok( |$)/m.test(text);
}

/** Throws if it is not TAP. */
export async function parseTap(text: string): Promise<Omit<Run, 'group'>> {
  if (!/^(1\.\.\d+|TAP version \d+|(not )?ok\b)/m.test(text)) throw new Error('This is neither JUnit XML nor TAP');
  const { Parser } = await import('tap-parser');
  // The parser ignores whatever follows a closing plan, so the output of several runs is read one run at a time.
  const streams = text.split(/^(?=TAP version \d+$)/m).flatMap((part) => {
    const planFirst = part.search(/^1\.\.\d+/m) < part.search(/^(not )?ok\b/m);
    return part.split(planFirst ? /^(?=1\.\.\d+)/m : /(?<=^1\.\.\d+\n)/m);
  });
  const isTape = /^# pass {2}\d+$/m.test(text);
  const tests = streams.flatMap((stream) => testsIn(Parser.parse(stream), isTape));
  const planned = [...text.matchAll(/^1\.\.(\d+)/gm)].reduce((sum, [, count]) => sum + Number(count), 0);
  const reported = text.match(/^(not )?ok\b/gm)?.length ?? 0;
  return { tests, stopped: planned !== reported || /^\s*Bail out!/m.test(text) };
}

/** tape's points are assertions, and the title of their test is in the comment before them. */
function testsIn(events: unknown, isTape = false): TestResult[] {
  let title = '';
  const tests: TestResult[] = [];
  let subtests: TestResult[] = [];
  for (const [kind, data] of eventsSchema.parse(events)) {
    if (kind === 'child') subtests = testsIn(data);
    if (kind === 'comment' && isTape) title = `${String(data).slice(1).trim()} > `;
    if (kind !== 'assert') continue;
    const { ok, skip, todo, diag, ...point } = pointSchema.parse(data);
    const name = title + (point.name.replace(/ (in \d+(ms|sec)|# time=\S+)$/, '') || 'unnamed');
    for (const test of subtests) tests.push({ ...test, name: `${name} > ${test.name}` });
    const status = skip || todo ? 'skipped' : ok ? 'passed' : 'failed';
    const explained = status !== 'failed' || subtests.some((test) => test.status === 'failed');
    if (subtests.length === 0 || !explained) tests.push({ file: '', name, status, message: messageOf(diag) });
    subtests = [];
  }
  return tests;
}

function messageOf(diag: Record<string, unknown> | null | undefined): string {
  const parts = [diag?.name, diag?.error ?? diag?.message ?? diag?.stack];
  return parts.filter((part) => typeof part === 'string').join(': ');
}
