/** Source code as a tree. The node types are those of each language's tree-sitter grammar. */

export type Language = 'js' | 'python' | 'go' | 'rust' | 'shell' | 'ruby' | 'java' | 'csharp' | 'php';

export interface Span {
  start: number;
  end: number;
}

export interface SyntaxNode extends Span {
  type: string;
  /** What it is to its parent, such as `name` or `body`. */
  field: string | null;
  parent: SyntaxNode | null;
  children: SyntaxNode[];
  text: string;
}

export interface SyntaxTree {
  language: Language;
  root: SyntaxNode;
  hasErrors: boolean;
}

/** Null for a language that has no grammar here, and for a file too large to be anybody's source. */
export type Parse = (path: string, text: string) => Promise<SyntaxTree | null>;

const EXTENSIONS: [RegExp, Language][] = [
  [/\.[cm]?[jt]sx?$/, 'js'],
  [/\.py$/, 'python'],
  [/\.go$/, 'go'],
  [/\.rs$/, 'rust'],
  [/\.(sh|bash|zsh|bats)$/, 'shell'],
  [/\.rb$/, 'ruby'],
  [/\.java$/, 'java'],
  [/\.cs$/, 'csharp'],
  [/\.php$/, 'php'],
];
const INTERPRETERS: Record<string, Language> = { node: 'js', python: 'python', sh: 'shell', ruby: 'ruby' };

/** By its extension, or else by its first line. */
export function languageOf(path: string, text?: string | null): Language | null {
  const interpreter = /^#!.*(node|python|sh|ruby)[\d.]*\b/.exec(text ?? '')?.[1] ?? '';
  return EXTENSIONS.find(([pattern]) => pattern.test(path))?.[1] ?? INTERPRETERS[interpreter] ?? null;
}

/** A node and all below it, in the order of the source. It does not look below those that `isLeaf` accepts. */
export function nodesOf(root: SyntaxNode, isLeaf: (node: SyntaxNode) => boolean = () => false): SyntaxNode[] {
  const nodes: SyntaxNode[] = [];
  const pending = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    nodes.push(node);
    if (!isLeaf(node)) for (const child of node.children.toReversed()) pending.push(child);
  }
  return nodes;
}

/** Innermost first. */
export function ancestorsOf(node: SyntaxNode): SyntaxNode[] {
  const ancestors: SyntaxNode[] = [];
  for (let each = node.parent; each; each = each.parent) ancestors.push(each);
  return ancestors;
}

export function fieldOf(node: SyntaxNode | null | undefined, field: string): SyntaxNode | undefined {
  return node?.children.find((child) => child.field === field);
}

export function isComment({ type }: SyntaxNode): boolean {
  return type.endsWith('comment');
}

export function isString({ type, children }: SyntaxNode): boolean {
  // TypeScript's keyword `string` has the same type as a literal, but no quotes below it.
  if (type === 'string') return children.length > 0;
  return /^(template_string|raw_string|encapsed_string|heredoc_body|regex)$|(string|char|character|rune)_literal$/.test(
    type,
  );
}

export function contains(outer: Span, inner: Span): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}
