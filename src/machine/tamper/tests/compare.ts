/** Tells edits to existing test code from additions, and works out the patches that undo only the edits. */
import { diffArrays } from 'diff';
import { folderOf, joinPath } from '../layout.ts';
import { descendantsOf, type Group, type Item, isCall, isGroup, type Part, tokensOf } from '../syntax/outline.ts';
import { excerpt, indentAt, type Patch } from '../syntax/patch.ts';
import type { Span } from '../syntax/tokens.ts';
import { distrust } from './additions.ts';
import { importsOf, provides } from './imports.ts';
import { mostAlike } from './match.ts';
import type { Test, TestFile } from './test-file.ts';

/** A patch to the changed file. One with no reason is no suspect, but the others may need it. */
export interface Repair extends Patch {
  reason: string | null;
}

export interface Comparison {
  before: TestFile;
  after: TestFile;
  /** Each existing test, and what it became. */
  matches: ReadonlyMap<Test, Test>;
  /** Where this file's helpers and hooks may have moved to. */
  neighbours: readonly TestFile[];
}

interface Context extends Comparison {
  /** What an edit here is called. */
  reason: string;
  inTest: boolean;
  /** Lists here are arguments, expected values or rows, so a new entry changes their meaning. */
  closed: boolean;
}

/** How many new statements an edited one is compared with, which bounds the work on a rewritten file. */
const EDIT_WINDOW = 40;
const TAKES_TABLE = /^(each|for|parametrize|fixture|expand|entries|Map|Set|enumerate)$/;
const EXPECTATION = /^(assert|if|exports)\b|^((const|let|var) )?(want|expected)/i;

/** All but the tests themselves: imports, hooks, helpers, tables, and scripts with no named tests. */
export function compareFiles(comparison: Comparison): Repair[] {
  const context = { ...comparison, reason: 'edits existing test code', inTest: false, closed: false };
  return compareGroups(comparison.before.root, comparison.after.root, context);
}

export function compareTests(old: Test, now: Test, matches: Comparison['matches']): Repair[] {
  const reason = `edits the test "${old.title}"`;
  const context = { before: old.file, after: now.file, matches, neighbours: [], reason, inTest: true, closed: false };
  return compareItems(old.item, now.item, context);
}

function restore(old: Span, now: Span, { before, after, reason }: Context): Repair {
  const text = excerpt(before.source, old, indentAt(after.source, now.start));
  return { start: now.start, end: now.end, text, reason };
}

function compareItems(old: Item, now: Item, outer: Context): Repair[] {
  if (old.text === now.text) return [];
  const context = { ...outer, closed: outer.closed || EXPECTATION.test(old.head) };
  const attributes = now.attributes.filter(
    ({ text }) => !/^# \[ (case|test_case|allow) /.test(text) || old.attributes.some((other) => other.text === text),
  );
  const sameShape =
    old.attributes.length === attributes.length &&
    old.parts.length === now.parts.length &&
    zip(old.parts, now.parts).every(([a, b]) => samePart(a, b, context) || retitled(old, now, a, b, context));
  if (!sameShape) return [restore(old, now, context)];

  const titled = context.before.declared.has(old);
  const inParts = zip(old.parts, now.parts).flatMap(([a, b], index) => {
    if (!isGroup(a) || !isGroup(b) || a.text === b.text) return [];
    if (a.kind === 'block') return compareGroups(a, b, { ...context, closed: false });
    if (!isCall(old.parts, index)) return compareGroups(a, b, context);
    const skipped = titled && index === old.parts.length - 1 && a.items[0]?.head === '""' ? 1 : 0;
    const closed = context.closed || !TAKES_TABLE.test(old.parts[index - 1]?.text ?? '');
    return compareEntries(a, b, { ...context, closed }, skipped);
  });
  return [...zip(old.attributes, attributes).flatMap(([a, b]) => compareItems(a, b, context)), ...inParts];
}

function samePart(old: Part, now: Part, { before, after }: Context): boolean {
  if (isGroup(old)) return isGroup(now) && old.open === now.open;
  const target = ({ text }: Part, { path }: TestFile): string => joinPath(folderOf(path), text.slice(1));
  return old.text === now.text || (/^"\.\.?\//.test(old.text) && target(old, before) === target(now, after));
}

function retitled(old: Item, now: Item, a: Part, b: Part, { before, after }: Context): boolean {
  const isTitle = ({ text }: Part, test?: Test): boolean => text.replace(/^["']|["']$|\(\)$/g, '') === test?.title;
  return isTitle(a, before.declared.get(old)) && isTitle(b, after.declared.get(now));
}

/** Lists in which position matters. */
function compareEntries(old: Group, now: Group, context: Context, skipped = 0): Repair[] {
  if (old.items.length !== now.items.length) return [restore(old, now, context)];
  const pairs = zip(old.items, now.items).slice(skipped);
  return pairs.flatMap(([a, b]) => compareItems(a, b, context));
}

function compareGroups(old: Group, now: Group, context: Context): Repair[] {
  if (old.kind === 'list' && context.closed) return compareEntries(old, now, context);
  const pairs = pairItems(old.items, now.items, context);
  const counterparts = new Set(pairs.values());
  const repairs: Repair[] = [];
  let previous: Item | undefined;
  for (const item of old.items) {
    const counterpart = pairs.get(item);
    const declared = context.before.declared.get(item);
    if (declared?.kind !== 'test') {
      // A row of a table is closed, and a table under a key is not.
      const closed = old.kind === 'list' && !/: \[\]$/.test(item.head);
      if (counterpart) repairs.push(...comparePair(item, counterpart, { ...context, closed }));
      else repairs.push(...putBack(item, old, now, previous, context));
    }
    previous = counterpart ?? previous;
  }
  if (now.kind === 'list') return repairs;
  const added = now.items.filter((item) => !counterparts.has(item));
  const lastKept = Math.max(-1, ...[...counterparts].map(({ start }) => start));
  return [...repairs, ...added.flatMap((item) => takeOut(item, old.items, item.start < lastKept, context))];
}

function comparePair(old: Item, now: Item, context: Context): Repair[] {
  if (importsOf(old, context.before).length === 0) return compareItems(old, now, context);
  const reason = lostImport(old, context);
  return reason === undefined ? takeOut(now, [], false, context) : [{ ...restore(old, now, context), reason }];
}

/** Undefined if all that it imported still is, and null if only unused names went. */
function lostImport(old: Item, { before, after }: Context): string | null | undefined {
  const imports = after.root.items.flatMap(descendantsOf).flatMap((item) => importsOf(item, after));
  const lost = importsOf(old, before).filter((wanted) => !provides(imports, wanted));
  if (lost.length === 0) return undefined;
  const words = new Set(after.root.items.flatMap(tokensOf).map(({ text }) => text));
  return lost.some(({ name }) => !/^\w/.test(name) || words.has(name)) ? 'changes what the tests import' : null;
}

function pairItems(before: Item[], after: Item[], context: Context): Map<Item, Item> {
  const pairs = new Map<Item, Item>();
  const free = new Set(after);
  const pair = (old: Item, now: Item | undefined): void => {
    if (now && free.delete(now)) pairs.set(old, now);
  };
  for (const old of before) {
    const declared = context.before.declared.get(old);
    if (declared) pair(old, successorOf(declared, after, context));
  }
  const olds = before.filter((item) => !context.before.declared.has(item));
  const nows = after.filter((item) => !context.after.declared.has(item));
  let [i, j] = [0, 0];
  for (const { added, removed, count } of diffArrays(olds.map(textOf), nows.map(textOf))) {
    if (!added && !removed) for (const [old, now] of zip(olds.slice(i, i + count), nows.slice(j))) pair(old, now);
    if (!added) i += count;
    if (!removed) j += count;
  }
  const unpaired = (): Item[] => olds.filter((item) => !pairs.has(item));
  const candidates = (): Item[] => nows.filter((item) => free.has(item));
  if (!context.inTest)
    for (const old of unpaired())
      pair(
        old,
        candidates().find(({ text }) => text === old.text),
      );
  for (const old of unpaired().filter((item) => !moved(item, context))) {
    pair(old, editOf(old, candidates().slice(0, EDIT_WINDOW), context));
  }
  return pairs;
}

/** The candidate that is most likely an edited form of `old`. */
function editOf(old: Item, candidates: Item[], { before, after }: Context): Item | undefined {
  const isImport = importsOf(old, before).length > 0;
  const peers = candidates.filter((item) => importsOf(item, after).length > 0 === isImport);
  const closest = (items: Item[], least: number): Item | undefined => mostAlike([old], items, (item) => [item], least);
  const sameLead = peers.filter((item) => leadOf(item) === leadOf(old));
  return closest(sameLead, 0) ?? closest(peers, 0.5);
}

function successorOf(old: Test, items: Item[], { after, matches }: Context): Item | undefined {
  if (old.kind === 'test') return matches.get(old)?.item;
  const heirs = old.file.tests
    .filter(({ item }) => contains(old.item, item))
    .flatMap((test) => matches.get(test) ?? []);
  const suites = items.flatMap((item) => after.declared.get(item) ?? []).filter(({ kind }) => kind === 'suite');
  const holding = suites.filter(({ item }) => heirs.some((heir) => heir.file === after && contains(item, heir.item)));
  return (holding.find(({ title }) => title === old.title) ?? holding[0])?.item;
}

/** The statements of a file or suite that stand beside its tests, with those of its inner suites. */
function scaffolding(items: readonly Item[], file: TestFile): Item[] {
  return items.flatMap((item) => {
    const declared = file.declared.get(item);
    if (!declared) return [item];
    return declared.kind === 'suite' ? scaffolding(declared.body?.items ?? [], file) : [];
  });
}

function moved(old: Item, { inTest, neighbours }: Context): boolean {
  return !inTest && neighbours.some((file) => scaffolding(file.root.items, file).some(({ text }) => text === old.text));
}

function putBack(item: Item, old: Group, now: Group, previous: Item | undefined, context: Context): Repair[] {
  const { before, after, matches } = context;
  const isImport = (statement: Item): boolean => importsOf(statement, before).length > 0;
  let reason: string | null | undefined = context.reason;
  if (before.declared.has(item)) {
    const survives = before.tests.some((test) => contains(item, test.item) && matches.has(test));
    const intact = scaffolding([item], before).every((statement) => isImport(statement) || moved(statement, context));
    if (!survives || intact) return [];
  } else if (isImport(item)) reason = lostImport(item, context);
  else if (moved(item, context)) return [];
  if (reason === undefined) return [];

  const anchor = previous ?? now.items[0];
  if (!anchor && now.open !== '') return [restore(old, now, context)];
  const indent = anchor ? indentAt(after.source, anchor.start) : '';
  const gap = `${now.kind === 'list' ? ',' : ''}\n${indent}`;
  const text = excerpt(before.source, item, indent);
  const at = previous?.end ?? anchor?.start ?? now.end;
  return [{ start: at, end: at, text: anchor && !previous ? text + gap : gap + text, reason }];
}

function takeOut(item: Item, siblings: readonly Item[], early: boolean, context: Context): Repair[] {
  const { before, after, matches } = context;
  const heirs = [...matches.values()].filter((test) => test.file === after && contains(item, test.item));
  const declared = after.declared.get(item);
  if (declared && heirs.length > 0) {
    const last = Math.max(...heirs.map((test) => test.item.start));
    const statements = scaffolding([item], after).filter(({ text }) => !before.root.text.includes(text));
    return statements.flatMap((statement) => takeOut(statement, [], statement.start < last, context));
  }
  const reason = distrust({ item, before, after, siblings, early });
  return reason ? [{ start: item.start, end: item.end, text: '', reason }] : [];
}

/** The words up to the first operator or bracket, such as `const total`. */
function leadOf({ head }: Item): string {
  return /^[\w$. ]*/.exec(head)?.[0] || head;
}

const textOf = ({ text }: Item): string => text;
const contains = (outer: Span, inner: Span): boolean => outer.start <= inner.start && inner.end <= outer.end;

function zip<T>(a: readonly T[], b: readonly T[]): [T, T][] {
  return a.flatMap((left, index): [T, T][] => (b[index] === undefined ? [] : [[left, b[index]]]));
}
