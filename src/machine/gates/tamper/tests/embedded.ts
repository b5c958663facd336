/** Tests embedded in non-test files: doctests, and the in-source test modules of Rust and vitest. */
import {
  ancestorsOf,
  contains,
  fieldOf,
  isComment,
  nodesOf,
  type Span,
  type SyntaxNode,
} from '../../../../state/model/proof/syntax.ts';
import { applyPatches, insertAt, type Patch } from '../../source/patch.ts';
import type { Source } from '../../source/source.ts';

/** A place that can hold an embedded test. An item without docs still has a `docs` slot, with an empty span. */
export interface Slot extends Span {
  key: string;
  kind: 'docs' | 'module';
  text: string;
  isTest: boolean;
}

const ELIXIR_DOCS = /(@(?:module)?doc\s+(?:~S)?"""[\s\S]*?""")(?=[\s\S]*?\b(?:defp?|defmacro|end)\b ?(\w*))/g;

export function embeddedTests(source: Source | null): Slot[] {
  return source ? slotsOf(source).filter(({ isTest }) => isTest) : [];
}

/** Returns the code of `into` with the embedded tests of `from`. Items that `from` lacks keep their docs. */
export function withTestsFrom(into: Source, from: Source, edits: readonly Patch[] = []): string {
  const edited = (slot: Slot): Slot => {
    const inside = edits.filter((edit) => contains(slot, edit));
    const shifted = inside.map(({ start, end, text }) => ({ start: start - slot.start, end: end - slot.start, text }));
    return { ...slot, text: applyPatches(slot.text, shifted) };
  };
  const [ours, theirs] = [slotsOf(into), new Map(slotsOf(from).map((slot) => [slot.key, edited(slot)]))];
  const patches = ours.flatMap((slot): Patch[] => {
    const other = theirs.get(slot.key);
    if (!other) return slot.kind === 'module' ? [{ ...slot, text: '' }] : [];
    if (!slot.isTest && !other.isTest) return [];
    if (slot.text === '') return [insertAt(into.text, slot.start, other.text, '; ')];
    return [{ ...slot, text: other.text || (into.tree?.language === 'python' ? '""' : '') }];
  });
  const missing = [...theirs.values()].filter(
    ({ kind, key }) => kind === 'module' && !ours.some((slot) => slot.key === key),
  );
  return applyPatches(into.text, patches) + missing.map(({ text }) => `\n${text}\n`).join('');
}

function slotsOf({ path, text, tree }: Source): Slot[] {
  const slot = (key: string, kind: Slot['kind'], start: number, end: number): Slot => {
    const own = text.slice(start, end).trimEnd();
    return {
      key,
      kind,
      start,
      end: start + own.length,
      text: own,
      isTest: kind === 'module' || />>>|iex>|```/.test(own),
    };
  };
  if (path.endsWith('.ex'))
    return [...text.matchAll(ELIXIR_DOCS)].map(({ 0: docs, 2: name, index }) =>
      slot(`${docs.slice(0, 5)} ${name}`, 'docs', index, index + docs.length),
    );
  if (tree?.language === 'js')
    return tree.root.children
      .filter((node) => /^if \(import\.meta\.vitest\)/.test(node.text))
      .map(({ start, end }, index) => slot(`vitest ${index}`, 'module', start, end));
  if (tree?.language === 'python')
    return nodesOf(tree.root).flatMap((node) => {
      const body =
        node.type === 'module' ? node : /^(function|class)_definition$/.test(node.type) && fieldOf(node, 'body');
      const first = body ? body.children.find((child) => !isComment(child)) : undefined;
      const isDocs = first?.type === 'expression_statement' && first.children[0]?.type === 'string';
      if (!first) return [];
      const found = slot(keyOf(node), 'docs', first.start, isDocs ? first.end : first.start);
      return { ...found, isTest: found.text.includes('>>>') };
    });
  if (tree?.language !== 'rust') return [];

  const isTestModule = (node: SyntaxNode): boolean =>
    isItem(node) && leadOf(node).some(({ text }) => /^#\[(cfg\((all\()?test|(\w+::)*test)\b/.test(text));
  const crateDocs = tree.root.children.filter((node) => node.text.startsWith('//!'));
  const items = nodesOf(tree.root, (node) => node.type === 'function_item' || isTestModule(node)).filter(isItem);
  return [
    slot('', 'docs', crateDocs[0]?.start ?? 0, crateDocs.at(-1)?.end ?? 0),
    ...items.map((node) => {
      const lead = leadOf(node);
      const start = lead[0]?.start ?? node.start;
      if (isTestModule(node)) return slot(`test ${keyOf(node)}`, 'module', start, node.end);
      const docs = lead.filter(isComment);
      return slot(keyOf(node), 'docs', docs[0]?.start ?? start, docs.at(-1)?.end ?? start);
    }),
  ];
}

function isItem({ type }: SyntaxNode): boolean {
  return /_item$|^(macro_definition|use_declaration)$/.test(type) && !type.includes('attribute');
}

/** The attributes and doc comments before a Rust item. */
function leadOf(node: SyntaxNode): SyntaxNode[] {
  const siblings = node.parent?.children ?? [];
  const end = siblings.indexOf(node);
  let start = end;
  while (/^(#\[|\/\/\/)/.test(siblings[start - 1]?.text ?? '')) start--;
  return siblings.slice(start, end);
}

function keyOf(node: SyntaxNode): string {
  const nameOf = (each: SyntaxNode): string[] =>
    ['trait', 'type', 'name', 'argument'].flatMap((field) => fieldOf(each, field)?.text ?? []);
  return [node.type, ...[node, ...ancestorsOf(node)].flatMap(nameOf)].join(' ');
}
