/** The tamper guard: what a change did to the things that judge it. */

import type { Change, FileChange } from '../../state/model/change.ts';
import type { Check } from '../../state/model/check.ts';
import { matcherOf } from '../../state/model/globs.ts';
import type { TreeEdit } from '../ports.ts';
import { languageOf, testRole } from './layout.ts';
import { type Baseline, baselineOf } from './runners/baseline.ts';
import { isRunnerConfig, isSetupFile, reviewConfig } from './runners/config.ts';
import { reviewNewcomer } from './runners/newcomers.ts';
import { type Reach, reachOf } from './runners/reach.ts';
import { reviewData, sameLines } from './tests/data.ts';
import { splitInlineTests } from './tests/inline.ts';
import { reviewTestCode } from './tests/review.ts';
import { holdsInlineTests } from './tests/test-file.ts';
import type { Inspection, Read, Revision, Suspicion } from './types.ts';

export type { Finding, Inspection } from './types.ts';

export interface InspectionInput {
  change: Change;
  files: readonly FileChange[];
  /** The task's and the project's. */
  checks: readonly Check[];
  protect: readonly string[];
  may_edit: readonly string[];
  /** Every path in the base. Called at most once, and only if needed. */
  baseFiles(): Promise<string[]>;
  /** Null if the file is absent or is not text. */
  read(tree: string, path: string): Promise<string | null>;
}

/** `inline` is Rust source, which may hold tests. */
type Role = 'config' | 'code' | 'data' | 'inline' | 'other';
type Guarded = Revision & { role: Role };

export async function inspectChange(input: InspectionInput): Promise<Inspection> {
  const { change, checks } = input;
  const [readBase, readTree] = [readerOf(input, change.base), readerOf(input, change.tree)];
  const [mayEdit, isProtected] = [matcherOf(input.may_edit), matcherOf(input.protect)];
  const [reach, newReach] = await Promise.all([reachOf(checks, readBase), reachOf(checks, readTree)]);

  const revisions: Guarded[] = [];
  for (const { path, status } of input.files) {
    const role = roleOf(path, status === 'added' ? newReach : reach);
    if (role === 'other' && !isProtected(path)) continue;
    const [before, after] = await Promise.all([
      status === 'added' ? null : readBase(path),
      status === 'deleted' ? null : readTree(path),
    ]);
    const unreadable = (status !== 'added' && before === null) || (status !== 'deleted' && after === null);
    const opaque = role === 'code' && (unreadable || !languageOf(path, before ?? after));
    revisions.push({ path, status, before, after, role: opaque ? 'data' : role });
  }

  const own = ownTests(input, revisions);
  const gainsTests = own.tests.length > 0;
  const baseline = baselineOf({ listFiles: () => input.baseFiles(), read: readBase, checks, reach, gainsTests });
  const code = revisions.filter(({ role }) => role === 'code' || role === 'inline');
  const { removals, suspicions } = reviewTestCode(code, mayEdit);
  const byPath = new Map(suspicions.map((suspicion) => [suspicion.path, suspicion]));
  for (const revision of revisions.filter(({ path }) => !mayEdit(path))) {
    const earlier = byPath.get(revision.path);
    const repaired = { ...revision, after: earlier?.text ?? revision.after };
    const found =
      (isProtected(revision.path) ? reviewProtected(revision) : null) ??
      (await reviewFile(repaired, revisions, reach, baseline));
    if (found) byPath.set(found.path, { ...found, reasons: [...(earlier?.reasons ?? []), ...found.reasons] });
  }

  const all = [...byPath.values()];
  return {
    removals,
    suspects: all.flatMap(({ path, reasons }) => reasons.map((reason) => ({ path, reason }))),
    withoutSuspects: all.map(({ path, text }) => (text === undefined ? { path, from: change.base } : { path, text })),
    ...own,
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

function roleOf(path: string, reach: Reach): Role {
  if (isRunnerConfig(path, reach)) return 'config';
  const role = testRole(path);
  if (reach.scripts.has(path)) return 'code';
  if (role === 'data') return 'data';
  if (role || isSetupFile(path)) return 'code';
  return holdsInlineTests(path) ? 'inline' : 'other';
}

async function reviewFile(
  revision: Guarded,
  all: Guarded[],
  reach: Reach,
  baseline: Baseline,
): Promise<Suspicion | null> {
  if (revision.role === 'config') return reviewConfig(revision, reach, baseline);
  if (revision.role === 'data') return reviewData(revision, all);
  return revision.role === 'code' ? reviewNewcomer(revision, baseline) : null;
}

/** Test code stays open to additions even when the user's globs cover it. */
function reviewProtected({ path, status, before, after, role }: Guarded): Suspicion | null {
  if (status === 'added' || role === 'code' || (before !== null && after !== null && sameLines(before, after)))
    return null;
  return { path, reasons: [`${status === 'deleted' ? 'deletes' : 'changes'} a protected file`] };
}

function ownTests(
  { change, files }: InspectionInput,
  revisions: Guarded[],
): Pick<Inspection, 'tests' | 'testsOnly' | 'onlyTests'> {
  const edits: TreeEdit[] = [];
  const tests: string[] = [];
  let others = files.length;
  for (const revision of revisions) {
    const { path, status, role } = revision;
    const inline = role === 'inline' ? splitInlineTests(revision) : null;
    if (!inline && role !== 'code' && role !== 'data') continue;
    edits.push(inline ? { path, text: inline.text } : { path, from: change.tree });
    if (status !== 'deleted') tests.push(path);
    if (!inline?.codeChanged) others--;
  }
  const onlyTests = tests.length > 0 && others === 0;
  return { tests, onlyTests, testsOnly: onlyTests || tests.length === 0 ? [] : edits };
}
