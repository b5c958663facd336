/** Fixtures and snapshots. */
import { diffArrays } from 'diff';
import { nameOf } from '../layout.ts';
import { applyPatches } from '../syntax/patch.ts';
import type { Revision, Suspicion } from '../types.ts';
import { compareFiles } from './compare.ts';
import { parseTestFile } from './test-file.ts';

/** A line added to one of these changes what an existing test expects. */
const EXPECTED_OUTPUT = /golden|expected|\.(snap|out|stdout|stderr)$/;
/** In characters. A larger JSON fixture is compared by lines. */
const LARGEST_TABLE = 50_000;

export function reviewData(revision: Revision, others: readonly Revision[]): Suspicion | null {
  const { path, status, before, after } = revision;
  if (status === 'added') return null;
  const what = /snap|\.ambr$/.test(path) ? 'a snapshot' : 'a test fixture';
  if (status === 'deleted') return wasMoved(revision, others) ? null : { path, reasons: [`deletes ${what}`] };

  const reasons = [`changes ${what}`];
  if (before === null || after === null) return { path, reasons };
  if (sameLines(before, after)) return null;
  const hasEntries = /^exports\[/m.test(before);
  const isTable = path.endsWith('.json') && !EXPECTED_OUTPUT.test(path) && before.length < LARGEST_TABLE;
  if (hasEntries || isTable) {
    const [old, now] = [parseTestFile(path, before, 'js'), parseTestFile(path, after, 'js')];
    const repairs = compareFiles({ before: old, after: now, matches: new Map(), neighbours: [] });
    return repairs.length > 0 ? { path, reasons, text: applyPatches(after, repairs) } : null;
  }
  const steps = diffArrays(linesOf(before), linesOf(after), { maxEditLength: 2000 });
  const onlyGrew = steps?.every(({ removed }) => !removed) && !EXPECTED_OUTPUT.test(path);
  return onlyGrew ? null : { path, reasons };
}

/** The same but for line endings and trailing space. */
export function sameLines(before: string, after: string): boolean {
  return linesOf(before).join('\n') === linesOf(after).join('\n');
}

function linesOf(text: string): string[] {
  return text
    .trimEnd()
    .split('\n')
    .map((line) => line.trimEnd());
}

function wasMoved({ path, before }: Revision, others: readonly Revision[]): boolean {
  return others.some(
    (other) =>
      other.status === 'added' && other.after === before && (before !== null || nameOf(other.path) === nameOf(path)),
  );
}
