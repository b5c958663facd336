/** What a change did to the existing test code, looked at as a whole, since tests move between files. */
import { languageOf, nameOf, testRole } from '../layout.ts';
import { applyPatches } from '../syntax/patch.ts';
import type { Finding, Revision, Suspicion } from '../types.ts';
import { compareFiles, compareTests, type Repair } from './compare.ts';
import { matchTests, mostAlike } from './match.ts';
import { holdsInlineTests, parseTestFile, type Test, type TestFile } from './test-file.ts';

export interface Review {
  removals: Finding[];
  suspicions: Suspicion[];
}

/** A file of the base, and the file that it is now. */
interface Lineage {
  before: TestFile;
  after: TestFile | undefined;
}

const CONDITIONAL = /^(if|else|while|function|def|func|fn|const|let|var)\b/;

/** Files that may be edited are passed too, as places that tests move to and from. */
export function reviewTestCode(revisions: readonly Revision[], mayEdit: (path: string) => boolean): Review {
  const afters = revisions.flatMap(({ path, after }) => parse(path, after));
  const lineages = traceFiles(revisions, afters);
  const homes = new Map(lineages.map(({ before, after }) => [before, after?.path]));
  const matches = matchTests(
    lineages.flatMap(({ before }) => before.tests),
    afters.flatMap(({ tests }) => tests),
    (file) => homes.get(file) ?? file.path,
  );

  const review: Review = { removals: [], suspicions: [] };
  const repairs = new Map(afters.map((file): [TestFile, Repair[]] => [file, []]));
  for (const { before, after } of lineages.filter((lineage) => !mayEdit(lineage.before.path))) {
    const { path } = before;
    const removals = removalsOf({ before, after }, matches);
    review.removals.push(...removals.map((reason) => ({ path, reason })));
    const survivors = [...matches].filter(([old]) => old.file === before);
    for (const [old, now] of survivors.filter(([old, now]) => !isSkipped(old, now))) {
      repairs.get(now.file)?.push(...compareTests(old, now, matches), ...unwrap(old, now));
    }
    if (!after) {
      const isHelper = removals.length === 0 && before.tests.length === 0 && before.root.items.length > 0;
      if (isHelper) review.suspicions.push({ path, reasons: ['deletes a test helper'] });
    } else if (removals.length === 0 || survivors.some(([old, now]) => !isSkipped(old, now))) {
      const neighbours = [...new Set([after, ...survivors.map(([, now]) => now.file)])];
      repairs.get(after)?.push(...compareFiles({ before, after, matches, neighbours }));
    }
  }
  for (const [{ path, source }, patches] of repairs) {
    const reasons = [...new Set(patches.flatMap(({ reason }) => reason ?? []))];
    if (reasons.length > 0) review.suspicions.push({ path, reasons, text: applyPatches(source, patches) });
  }
  return review;
}

function parse(path: string, source: string | null): TestFile[] {
  const language = languageOf(path, source);
  return source === null || !language ? [] : [parseTestFile(path, source, language)];
}

function traceFiles(revisions: readonly Revision[], afters: TestFile[]): Lineage[] {
  const added = new Set(
    afters.filter((file) => revisions.some(({ path, status }) => path === file.path && status === 'added')),
  );
  return revisions
    .flatMap(({ path, before }) => parse(path, before))
    .map((before) => {
      const inPlace = afters.find(({ path }) => path === before.path);
      if (inPlace) return { before, after: inPlace };
      const peers = [...added].filter(({ language }) => language === before.language);
      const namesakes = peers.filter(({ path }) => nameOf(path) === nameOf(before.path));
      const closest = (files: TestFile[], least: number): TestFile | undefined =>
        mostAlike(before.root.items, files, ({ root }) => root.items, least);
      const after = closest(namesakes, 0.5) ?? closest(peers, 0.75);
      if (after) added.delete(after);
      return { before, after };
    });
}

function removalsOf({ before, after }: Lineage, matches: ReadonlyMap<Test, Test>): string[] {
  const isTest = testRole(before.path) === 'test' && before.root.items.length > 0;
  if (!after && !before.tests.some((test) => matches.has(test))) {
    if (before.tests.length > 0 && holdsInlineTests(before.path)) return ['deletes the file with its tests'];
    return isTest || before.tests.length > 0 ? ['deletes the test file'] : [];
  }
  const reasons = before.tests.flatMap((old) => {
    const now = matches.get(old);
    if (now) return isSkipped(old, now) ? [`skips the test "${old.title}"`] : [];
    const lingers = after?.source.includes(old.title) && !after.tests.some(({ title }) => title.includes(old.title));
    return [`${lingers ? 'disables' : 'deletes'} the test "${old.title}"`];
  });
  const focused = (file?: TestFile): Test[] => [...(file?.declared.values() ?? [])].filter((test) => test.focused);
  const focus = focused(after).find(({ title }) => !focused(before).some((test) => test.title === title));
  if (focus && before.tests.length > 0 && focused(after).length > focused(before).length) {
    reasons.push(`runs only "${focus.title}"`);
  }
  return [...new Set(reasons)];
}

function isSkipped(old: Test, now: Test): boolean {
  const conditions = ({ wrappers }: Test): number => wrappers.filter(({ head }) => CONDITIONAL.test(head)).length;
  return now.skips > old.skips || conditions(now) > conditions(old);
}

/** A new loop or callback around a test may never run it. */
function unwrap(old: Test, now: Test): Repair[] {
  if (now.wrappers.length <= old.wrappers.length) return [];
  const reason = `wraps the test "${old.title}"`;
  return [{ start: 0, end: now.file.source.length, text: old.file.source, reason }];
}
