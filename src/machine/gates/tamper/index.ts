/**
 * Inspects a change for edits to tests, runner settings and protected files. The result only selects which checks to
 * run again: those runs decide whether the change passes.
 */

import { matcherOf } from '../../../state/model/common/globs.ts';
import type { Check } from '../../../state/model/plan/check.ts';
import type { Change, FileChange } from '../../../state/model/proof/change.ts';
import { languageOf, type Parse } from '../../../state/model/proof/syntax.ts';
import type { TreeEdit } from '../../ports.ts';
import { sameButForTrailingSpace } from '../source/lines.ts';
import { readSource } from '../source/source.ts';
import { folderOf, isCode, nameOf, testRole } from './layout.ts';
import { Moves } from './moves.ts';
import { baselineOf } from './runners/baseline.ts';
import { type CheckFiles, checkFilesOf } from './runners/check-files.ts';
import { isSettingsFile, reviewSettings, settingsForTests } from './runners/config.ts';
import { reviewSuppressions } from './suppressions.ts';
import { changesCode, reviewTests, type TestReview } from './tests/review.ts';
import type { Finding, Read, Revision, SourceRevision, Suspicion } from './types.ts';

export type { Finding, SourceRevision } from './types.ts';

export interface InspectionInput {
  change: Change;
  files: readonly FileChange[];
  /** Both the task's checks and the project's. */
  checks: readonly Check[];
  protect: readonly string[];
  may_edit: readonly string[];
  parse: Parse;
  /** Every path in the base. Called at most once, and only if needed. */
  baseFiles(): Promise<string[]>;
  filesMentioning(text: string): Promise<string[]>;
  /** Null if the file is absent or is not text. */
  read(tree: string, path: string): Promise<string | null>;
}

export interface Inspection {
  tests: TestReview;
  /** Changed settings of runners, linters and the like, protected files, and added suppressions. */
  loosened: Finding[];
  /** Edits that revert the `loosened` findings in the change. */
  withBaseSettings: TreeEdit[];
  /** `withBaseSettings`, plus edits that restore the base's tests in the change. */
  withBaseTests: TreeEdit[];
  /** Edits that add the change's tests and runner settings to the base. Empty if it has no tests, or only tests. */
  testsOnly: TreeEdit[];
  /** The change holds tests and nothing else. */
  onlyTests: boolean;
  /** The changed files of non-test code. */
  product: SourceRevision[];
  testCode: SourceRevision[];
  /** Identifiers and module names that the change introduces. */
  fresh: ReadonlySet<string>;
}

type Role = 'settings' | 'test' | 'data' | 'product' | 'other';

const MAY_BE_HELPER =
  /(^|[/_.-])(support|helpers?|testing|test_?utils?|testlib|matchers|asserts?|assertions|mocks?|fakes?)([/_.-]|$)/i;
const IMPORTS_ASSERTIONS =
  /\b(import|from|require)\b.*\b(assert|chai|vitest|jest|pytest|unittest|testify)\b|^\s*(import )?"testing"$/m;
const MAY_BE_DATA =
  /^(?!(src|lib|app|config|schemas?|public|\.\w+)\/).+\/[^/]+\.(jsonl?|ya?ml|[ct]sv|txt|xml|toml|html|out)$/;

export async function inspectChange(input: InspectionInput): Promise<Inspection> {
  const { change, checks, files, parse } = input;
  const [readBase, readTree] = [readerOf(input, change.base), readerOf(input, change.tree)];
  const [mayEdit, isProtected] = [matcherOf(input.may_edit), matcherOf(input.protect)];
  const [checkFiles, newCheckFiles] = await Promise.all([
    checkFilesOf(checks, readBase),
    checkFilesOf(checks, readTree),
  ]);

  const revisions: Record<Role, Revision[]> = { settings: [], test: [], data: [], product: [], other: [] };
  for (const { path, status } of files) {
    const byPath = roleOf(path, status === 'added' ? newCheckFiles : checkFiles);
    const role = (status === 'modified' && (await roleByUse(path, byPath, input, readBase))) || byPath;
    const isRead = role !== 'other' || isProtected(path);
    const [before, after] = await Promise.all([
      isRead && status !== 'added' ? readBase(path) : null,
      isRead && status !== 'deleted' ? readTree(path) : null,
    ]);
    const unreadable = (status !== 'added' && before === null) || (status !== 'deleted' && after === null);
    const isCodeAsText = !unreadable && (isCode(path) || languageOf(path, before ?? after) !== null);
    revisions[role === 'test' && !isCodeAsText ? 'data' : role].push({ path, status, before, after });
  }
  const parsed = ({ path, status, before, after }: Revision): Promise<SourceRevision> =>
    Promise.all([before, after].map((text) => (text === null ? null : readSource(parse, path, text)))).then(
      ([old = null, now = null]) => ({ path, status, before: old, after: now }),
    );
  const [code, product] = await Promise.all([
    Promise.all(revisions.test.map(parsed)),
    Promise.all(revisions.product.map(parsed)),
  ]);

  const moves = new Moves(product);
  const isNamed = (path: string): boolean => checks.some(({ run }) => run.includes(path));
  const tests = reviewTests({ change, code, data: revisions.data, product, moves, mayEdit, isNamed });
  const gainsTests = tests.files.length > 0;
  const testScripts = checkFiles.scripts;
  const baseline = baselineOf({ listFiles: () => input.baseFiles(), read: readBase, checks, testScripts, gainsTests });

  const suspicions: (Suspicion | null)[] = [];
  for (const revision of revisions.settings)
    suspicions.push(await reviewSettings(revision, checkFiles, baseline, parse));
  // Skip new test files: a test of an error may have to suppress that error.
  for (const revision of [...code.filter(({ status }) => status === 'modified'), ...product])
    suspicions.push(reviewSuppressions(revision));
  const guardable = [...revisions.settings, ...revisions.data, ...revisions.product, ...revisions.other];
  for (const revision of guardable) if (isProtected(revision.path)) suspicions.push(reviewProtected(revision));
  const found = suspicions.flatMap((each) => (each && !mayEdit(each.path) ? each : []));
  const withBaseSettings = found.map(({ path, text }) =>
    text === undefined ? { path, from: change.base } : { path, text },
  );

  const others = revisions.settings.length + revisions.other.length + product.filter(changesCode).length;
  const onlyTests = gainsTests && others === 0;
  return {
    tests,
    loosened: found.flatMap(({ path, reasons }) => reasons.map((reason) => ({ path, reason }))),
    withBaseSettings,
    withBaseTests: [...withBaseSettings, ...(await withoutSuppressions(tests.toBase, product, parse))],
    testsOnly: gainsTests && !onlyTests ? [...settingsForTests(revisions.settings, change), ...tests.toChange] : [],
    onlyTests,
    product,
    testCode: code,
    fresh: new Set([...moves.fresh, ...files.flatMap(({ path, status }) => (status === 'added' ? nameOf(path) : []))]),
  };
}

function readerOf(input: InspectionInput, tree: string): Read {
  const texts = new Map<string, Promise<string | null>>();
  return (path) => {
    const text = texts.get(path) ?? input.read(tree, path);
    texts.set(path, text);
    return text;
  };
}

function roleOf(path: string, checkFiles: CheckFiles): Role {
  if (isSettingsFile(path, checkFiles)) return 'settings';
  const role = testRole(path);
  if (checkFiles.scripts.has(path)) return 'test';
  if (role === 'data' || checkFiles.expected.has(path)) return 'data';
  return role ? 'test' : isCode(path) ? 'product' : 'other';
}

/** Recognises test helpers and data outside test folders: helpers by their imports, data by which files mention it. */
async function roleByUse(path: string, role: Role, input: InspectionInput, read: Read): Promise<Role | null> {
  if (role === 'product' && MAY_BE_HELPER.test(path))
    return IMPORTS_ASSERTIONS.test((await read(path)) ?? '') ? 'test' : null;
  if (role !== 'other' || !MAY_BE_DATA.test(path)) return null;
  const mentions = await Promise.all([nameOf(path), nameOf(folderOf(path))].map((word) => input.filesMentioning(word)));
  const [byName = [], byFolder = []] = mentions.map((files) => files.filter(isCode));
  return byName.length > 0 && [...byName, ...byFolder].every((file) => testRole(file)) ? 'data' : null;
}

function reviewProtected({ path, status, before, after }: Revision): Suspicion | null {
  if (status === 'added' || (before !== null && after !== null && sameButForTrailingSpace(before, after))) return null;
  return { path, reasons: [`${status === 'deleted' ? 'deletes' : 'changes'} a protected file`] };
}

/** Removes new suppressions from non-test files whose embedded tests these edits restore. */
function withoutSuppressions(
  edits: readonly TreeEdit[],
  product: readonly SourceRevision[],
  parse: Parse,
): Promise<TreeEdit[]> {
  const clean = async (edit: TreeEdit): Promise<TreeEdit> => {
    const revision = product.find(({ path }) => path === edit.path);
    if (!revision || !('text' in edit) || edit.text === null) return edit;
    const after = await readSource(parse, edit.path, edit.text);
    return { ...edit, text: reviewSuppressions({ ...revision, after })?.text ?? edit.text };
  };
  return Promise.all(edits.map(clean));
}
