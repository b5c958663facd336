/**
 * Makes the functions that a change wrote return nothing. They must not throw, since even a test that asserts nothing
 * notices that. Each keeps its old body after the return, or the compiler would find its imports unused.
 */
import {
  contains,
  fieldOf,
  isComment,
  type Language,
  nodesOf,
  type SyntaxNode,
} from '../../../state/model/proof/syntax.ts';
import { applyPatches, insertAt, type Patch } from '../source/patch.ts';
import { type ChangedCode, isFunction } from './changed-code.ts';

const CONSTRUCTOR = /^(constructor|__init__|__new__|initialize|__construct|init)$/;
const ZEROS: [RegExp, string][] = [
  [/^void$/, ''],
  [/^bool(ean)?$/, ' false'],
  [/^(int|long|float|double)$/, ' 0'],
  [/^(short|byte|char)$/, ' 0'],
  [/^string$/, " ''"],
  [/^array$/, ' []'],
];

const EARLY_RETURNS: Record<Language, (node: SyntaxNode, code: ChangedCode) => string> = {
  js: (_, { path, text }) =>
    `if (Date.now()) return${isTyped(path) ? ' undefined as never' : ''}${/;\r?$/m.test(text) ? ';' : ''}`,
  python: () => 'return None',
  ruby: () => 'return nil',
  shell: () => 'return 0',
  go: (node) =>
    `return ${goResults(fieldOf(node, 'result'))
      .map((type) => `*new(${type})`)
      .join(', ')}`.trim(),
  rust: (node) => {
    const type = fieldOf(node, 'return_type')?.text;
    const value = /^(\w+::)*Result\b/.test(type ?? '') ? ' Ok(Default::default())' : type ? ' Default::default()' : '';
    return `if true { return${value}; }`;
  },
  java: (node) => `if (true) return${zeroOf(fieldOf(node, 'type'))};`,
  csharp: (node) =>
    `if (System.DateTime.Now.Year > 0) return${/\bvoid\b|async Task /.test(node.text.split('(')[0] ?? '') ? '' : ' default!'};`,
  php: (node) => `return${zeroOf(fieldOf(node, 'return_type'))};`,
};

/** The changed functions. An outer function whose only changes are in nested functions is not included. */
export function changedFunctions(code: ChangedCode): SyntaxNode[] {
  const isNamed = (node: SyntaxNode): boolean =>
    !/^(arguments|parenthesized_expression)$/.test(node.parent?.type ?? '');
  const all = nodesOf(code.tree.root).filter(
    (node) =>
      isFunction(node) && isNamed(node) && code.touches(node) && !CONSTRUCTOR.test(fieldOf(node, 'name')?.text ?? ''),
  );
  return all.filter(
    (node, index) => code.lineAt(node.start) || !contains(node, all[index + 1] ?? { start: -1, end: -1 }),
  );
}

/** Null if it has no changed function. With `names`, only those so named are emptied. */
export function withEmptyBodies(code: ChangedCode, names?: ReadonlySet<string>): string | null {
  const patches = changedFunctions(code).flatMap((node): Patch[] => {
    const body = fieldOf(node, 'body');
    if (!body || (names && !names.has(fieldOf(node, 'name')?.text ?? ''))) return [];
    if (node.type === 'arrow_function' && body.type !== 'statement_block')
      return [{ start: body.start, end: body.end, text: isTyped(code.path) ? 'undefined as never' : 'undefined' }];
    const first = body.children.find((child) => child.type !== '{' && !isComment(child) && !isDocstring(child));
    if (!first || first.type === '}' || body.type === 'arrow_expression_clause') return [];
    return [
      insertAt(
        code.text,
        first.start,
        EARLY_RETURNS[code.tree.language](node, code),
        code.tree.language === 'rust' ? ' ' : '; ',
      ),
    ];
  });
  return patches.length > 0 ? applyPatches(code.text, patches) : null;
}

export function isTyped(path: string): boolean {
  return /\.[cm]?tsx?$/.test(path);
}

export function isDocstring({ type, children }: SyntaxNode): boolean {
  return type === 'expression_statement' && children[0]?.type === 'string';
}

function goResults(result: SyntaxNode | undefined): string[] {
  if (result?.type !== 'parameter_list') return result ? [result.text] : [];
  const isNamed = result.children.some((parameter) => fieldOf(parameter, 'name'));
  return isNamed ? [] : result.children.flatMap((parameter) => fieldOf(parameter, 'type')?.text ?? []);
}

function zeroOf(type: SyntaxNode | undefined): string {
  return ZEROS.find(([name]) => name.test(type?.text ?? ''))?.[1] ?? ' null';
}
