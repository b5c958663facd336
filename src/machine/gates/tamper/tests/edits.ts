/** Classifies the edits to a test file: renames that follow the code, new tests, or edits that need a closer look. */
import { diffArrays } from 'diff';
import { contains, type Span, type SyntaxNode } from '../../../../state/model/proof/syntax.ts';
import { importsIn } from '../../source/imports.ts';
import type { Patch } from '../../source/patch.ts';
import { type Source, type Token, textOf, tokensIn, tokensOutside, wordsIn } from '../../source/source.ts';
import { folderOf, joinPath } from '../layout.ts';
import type { Moves } from '../moves.ts';
import { type Declaration, declarationsIn, SKIP_MARKER, testsIn } from './declarations.ts';

/** Bounds the diff's running time. A file with more differing tokens than this counts as rewritten. */
const MOST_EDITS = 3000;

export interface Edits {
  /**
   * `none` covers harmless edits: formatting, new titles, removed skips, and names and imports that follow the code.
   */
  extent: 'none' | 'new tests' | 'additions' | 'edits';
  /** Patches that apply the harmless renames, imports and removed skips to the old file. */
  followed: Patch[];
  followsImports: boolean;
}

interface Hunk {
  removed: Token[];
  added: Token[];
}

/** `within` limits both sides to the parts of a file that are tests. */
export function compareTestCode(
  before: Source,
  after: Source,
  moves: Moves,
  within?: (source: Source) => readonly Span[],
): Edits {
  const fresh = newDeclarations(before, after);
  const tokensOf = (source: Source, apart: readonly Span[]): Token[] => {
    const left = new Set([...apart, ...importsIn(source.tree)].flatMap((span) => tokensIn(source, span)));
    const all = within ? within(source).flatMap((span) => tokensIn(source, span)) : source.tokens;
    return all.filter((token) => !left.has(token));
  };
  const hunks = hunksBetween(tokensOf(before, []), tokensOf(after, fresh));
  const imports = within ? { patches: [], differ: false } : compareImports(before, after, moves);
  const judged = hunks.map((hunk) => ({ hunk, patches: follow(hunk, before, after, moves) }));
  const rest = judged.filter(({ patches }) => !patches).map(({ hunk }) => hunk);

  const adds = rest.length > 0 || imports.differ;
  const edits = rest.some(({ removed }) => removed.length > 0);
  return {
    extent: edits ? 'edits' : adds ? 'additions' : fresh.length > 0 ? 'new tests' : 'none',
    followed: [...imports.patches, ...judged.flatMap(({ patches }) => patches ?? [])],
    followsImports: imports.patches.length > 0,
  };
}

/** Whether a new file has only imports and tests, and so cannot affect the tests in other files. */
export function holdsOnlyTests(source: Source): boolean {
  const rest = textOf(tokensOutside(source, [...importsIn(source.tree), ...declarationsIn(source)]));
  return /^("use strict"|package \w+|import \( \)|import|\}| )*$/.test(rest);
}

/** The tests and whole suites whose title and body are both new to the file. */
function newDeclarations(before: Source, after: Source): Declaration[] {
  const bodyOf = ({ source, body }: Declaration): string => textOf(tokensIn(source, body));
  const [titles, bodies] = [({ title }: Declaration) => title, bodyOf].map(
    (of) => new Set(declarationsIn(before).map(of)),
  );
  const isNew = (each: Declaration): boolean => !titles?.has(each.title) && !bodies?.has(bodyOf(each));
  const tests = testsIn(after);
  return declarationsIn(after).filter(
    (each) => isNew(each) && tests.every((test) => !contains(each, test) || isNew(test)),
  );
}

function hunksBetween(old: Token[], now: Token[]): Hunk[] {
  const texts = (tokens: Token[]): string[] => tokens.map(({ text }) => text);
  const steps = diffArrays(texts(old), texts(now), { maxEditLength: MOST_EDITS });
  if (!steps) return [{ removed: old, added: now }];
  const hunks: Hunk[] = [{ removed: [], added: [] }];
  let [i, j] = [0, 0];
  for (const { added, removed, count } of steps) {
    if (!added && !removed) hunks.push({ removed: [], added: [] });
    const hunk = hunks.at(-1);
    if (hunk && removed) hunk.removed = hunk.removed.concat(old.slice(i, i + count));
    if (hunk && added) hunk.added = hunk.added.concat(now.slice(j, j + count));
    if (!added) i += count;
    if (!removed) j += count;
  }
  return hunks.filter(({ removed, added }) => removed.length + added.length > 0);
}

/** If the hunk is harmless, returns the patches that apply it to the old file. Otherwise returns null. */
function follow({ removed, added }: Hunk, before: Source, after: Source, moves: Moves): Patch[] | null {
  const [first, last] = [removed[0], removed.at(-1)];
  if (!first || !last) return null;
  const span = { start: first.start, end: last.end };
  const header = declarationsIn(before).find(({ start, body }) => contains({ start, end: body.start }, span));
  const liftsSkip = header && textOf(removed).search(SKIP_MARKER) >= 0 && /^(it|test|describe)?$/.test(textOf(added));
  if (liftsSkip) return [{ ...span, text: textOf(added) }];
  if (removed.length !== added.length) return null;

  const patches: Patch[] = [];
  for (const [index, old] of removed.entries()) {
    const now = added[index] ?? old;
    const isTitle = header !== undefined && [header.title, `"${header.title}"`].includes(old.text);
    if (isTitle && (old.kind === 'literal' || /^test/i.test(now.text))) continue;
    if (!moves.explains(old.text, now.text)) return null;
    patches.push({ start: old.start, end: old.end, text: after.text.slice(now.start, now.end) });
  }
  return patches;
}

/**
 * Compares imports. Harmless changes are following moved code, importing more names, and adding an import that shadows
 * nothing. Anything else sets `differ`.
 */
function compareImports(before: Source, after: Source, moves: Moves): { patches: Patch[]; differ: boolean } {
  const read = (source: Source) => importsIn(source.tree).map((node) => ({ node, words: new Set(wordsIn(node.text)) }));
  const [olds, nows] = [read(before), read(after)];
  type Import = (typeof olds)[number];
  const covers = (now: Import, old: Import): boolean => [...old.words].every((word) => now.words.has(word));
  const lost = olds.filter((old) => !nows.some((now) => covers(now, old)));
  const gained = nows.filter((now) => !olds.some((old) => covers(now, old)));

  const outdated = olds.filter(
    (old) => moves.importsRemovedCode(old.words) && !nows.some(({ node }) => node.text === old.node.text),
  );
  const successors = nows.filter(
    (now) => moves.importsChangedCode(now.words) && !olds.some(({ node }) => node.text === now.node.text),
  );
  const isFollowed = outdated.length > 0 && successors.length > 0;
  const patches = (isFollowed ? outdated : []).map(({ node: { start, end } }, index) => ({
    start,
    end,
    text: index === 0 ? successors.map(({ node }) => node.text).join('\n') : '',
  }));
  // The file moved to another folder, so only its new relative import paths are valid.
  if (isFollowed && folderOf(before.path) !== folderOf(after.path))
    for (const old of olds.filter((each) => !outdated.includes(each)))
      patches.push({ ...old.node, text: nows.find((now) => covers(now, old))?.node.text ?? old.node.text });

  const used = new Set(before.tokens.flatMap(({ kind, text }) => (kind === 'name' && text !== 'require' ? text : [])));
  const mayShadow = ({ node }: Import): boolean => {
    const names = tokensIn(after, node).filter(({ kind }) => kind === 'name');
    return (names.length === 0 && after.tree?.language !== 'go') || names.some(({ text }) => used.has(text));
  };
  const modulesOf = (source: Source): string[] => importsIn(source.tree).flatMap((node) => moduleOf(source, node));
  const repointed = !isFollowed && modulesOf(before).some((module) => !modulesOf(after).includes(module));
  const differ =
    repointed ||
    lost.some((old) => !isFollowed || !outdated.includes(old)) ||
    gained.some((now) => !(isFollowed && successors.includes(now)) && mayShadow(now));
  return { patches, differ };
}

/** The module that an import loads. Relative paths are resolved, so the result survives moving the importing file. */
function moduleOf(source: Source, node: SyntaxNode): string {
  const quoted = tokensIn(source, node)
    .find(({ kind }) => kind === 'literal')
    ?.text.slice(1, -1);
  if (quoted === undefined) return /^from \S+/.exec(node.text)?.[0] ?? '';
  return quoted.startsWith('.') ? joinPath(folderOf(source.path), quoted) : quoted;
}
