/** New test code that reaches beyond its own tests. */
import { folderOf, languageOf, nameOf } from '../layout.ts';
import { applyPatches } from '../syntax/patch.ts';
import { compareFiles } from '../tests/compare.ts';
import { parseTestFile } from '../tests/test-file.ts';
import type { Revision, Suspicion } from '../types.ts';
import type { Baseline } from './baseline.ts';
import { isSetupFile } from './config.ts';

const TEST_MAIN = /^func TestMain\(/m;

export async function reviewNewcomer(revision: Revision, baseline: Baseline): Promise<Suspicion | null> {
  const { path, status, before, after } = revision;
  const language = languageOf(path);
  if (after === null || !language) return null;
  if (language === 'go' && TEST_MAIN.test(after) && !TEST_MAIN.test(before ?? '')) {
    const isSibling = (other: string): boolean => other.endsWith('_test.go') && folderOf(other) === folderOf(path);
    // Renamed and not cut, or its imports would be unused and the package would not build.
    const text = after.replace(TEST_MAIN, 'func unusedTestMain(');
    return (await baseline.files()).some(isSibling) ? { path, reasons: ['adds a TestMain'], text } : null;
  }
  if (status !== 'added') return null;

  const file = parseTestFile(path, after, language);
  if (nameOf(path) === 'conftest.py') {
    const empty = parseTestFile(path, '', language);
    const repairs = compareFiles({ before: empty, after: file, matches: new Map(), neighbours: [] });
    if (repairs.length === 0 || !(await baseline.hadTests(language))) return null;
    return { path, reasons: ['adds runner config'], text: applyPatches(after, repairs) };
  }
  if (isSetupFile(path)) return (await baseline.hadTests(language)) ? { path, reasons: ['adds runner config'] } : null;

  // In mocha, one `.only` silences every other file.
  const focus = [...file.declared.values()].find(({ focused }) => focused);
  if (!focus || !(await baseline.usedRunner('mocha', path)) || !(await baseline.hadTests(language))) return null;
  return { path, reasons: [`runs only "${focus.title}"`], text: after.replace(/\.only\b/g, '') };
}
