/** A source file as text, syntax tree and tokens, so that versions can be compared regardless of formatting. */
import {
  isComment,
  isString,
  nodesOf,
  type Parse,
  type Span,
  type SyntaxNode,
  type SyntaxTree,
} from '../../../state/model/proof/syntax.ts';

export interface Token extends Span {
  kind: 'name' | 'literal' | 'mark';
  /** Strings are normalised to double quotes, since formatters change quotes. */
  text: string;
  /** The token is a name being declared. For a language without a grammar, true of every name. */
  declares: boolean;
}

export interface Source {
  path: string;
  text: string;
  /** Null for a language without a grammar. */
  tree: SyntaxTree | null;
  /** Unaffected by reformatting the file. */
  tokens: Token[];
}

/** Comments that a compiler or a runner obeys. */
const DIRECTIVE = /go:build|\+build|\b[Oo]utput:|@[\w-]+-environment|@ts-|@requires|@group/;
const DECLARING_FIELD = /^(name|key|pattern|left|alias)$/;
const DECLARING_PARENT = /parameters?$|^(package_clause|enum_body|object)$/;
const WORD_OR_MARK = /"(?:\\.|[^"\\\n])*"|\w+|\S/g;

export async function readSource(parse: Parse, path: string, text: string): Promise<Source> {
  const tree = await parse(path, text);
  const all = tree ? tokensOf(tree) : wordsOf(text);
  const isLayout = ({ text }: Token, index: number): boolean =>
    text === ';' || (text === ',' && /^[)\]}]$/.test(all[index + 1]?.text ?? ''));
  return { path, text, tree, tokens: all.filter((token, index) => !isLayout(token, index)) };
}

/** The tokens that lie in a span. */
export function tokensIn({ tokens }: Source, { start, end }: Span): Token[] {
  return tokens.slice(firstFrom(tokens, start), firstFrom(tokens, end));
}

export function tokensOutside(source: Source, spans: readonly Span[]): Token[] {
  const inside = new Set(spans.flatMap((span) => tokensIn(source, span)));
  return source.tokens.filter((token) => !inside.has(token));
}

export function textOf(tokens: readonly Token[]): string {
  return tokens.map(({ text }) => text).join(' ');
}

export function declaredIn(sources: readonly Source[]): Set<string> {
  return new Set(sources.flatMap(({ tokens }) => tokens.flatMap(({ text, declares }) => (declares ? text : []))));
}

export function wordsIn(text: string): string[] {
  return text.match(/[\p{L}\p{N}_$]+/gu) ?? [];
}

function firstFrom(tokens: readonly Token[], at: number): number {
  let [low, high] = [0, tokens.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((tokens[middle]?.start ?? at) < at) low = middle + 1;
    else high = middle;
  }
  return low;
}

function tokensOf({ root, language }: SyntaxTree): Token[] {
  const isLeaf = (node: SyntaxNode): boolean => node.children.length === 0 || isString(node) || isComment(node);
  const nodes = nodesOf(root, isLeaf);
  const tokens = nodes.filter((node) => isLeaf(node) && counts(node)).map(tokenOf);
  // Python ends a block by indentation alone, so add an explicit end token.
  const ends = nodes
    .filter(({ type, parent }) => language === 'python' && type === 'block' && parent?.type !== 'class_definition')
    .map(({ end }) => end - 1);
  const marks = ends.map((at): Token => ({ kind: 'mark', text: '}', start: at, end: at + 1, declares: false }));
  return marks.length > 0 ? [...tokens, ...marks].sort((a, b) => a.start - b.start) : tokens;
}

function counts(node: SyntaxNode): boolean {
  if (!isComment(node)) return node.text.trim() !== '';
  // A Go example's expected output continues in the comments after `Output:`.
  const earlier = node.parent?.type === 'source_file' ? [] : (node.parent?.children ?? []);
  return (
    DIRECTIVE.test(node.text) || earlier.some((each) => each.start < node.start && /^\/\/ ?Output:/.test(each.text))
  );
}

function tokenOf(node: SyntaxNode): Token {
  const { start, end, text, type, field, parent } = node;
  if (isString(node)) return { kind: 'literal', text: requote(text), start, end, declares: false };
  const isName = /identifier(_pattern)?$|^(name|constant|word|variable_name)$/.test(type);
  const isAssigned = parent?.field === 'left' && /assignment/.test(parent.parent?.type ?? '') && parent.end === end;
  const isUse = /binary|comparison|boolean|invocation|argument|import|scoped|qualified/.test(parent?.type ?? '');
  const declares =
    isName && !isUse && (DECLARING_FIELD.test(field ?? '') || DECLARING_PARENT.test(parent?.type ?? '') || isAssigned);
  return { kind: isName ? 'name' : /^\d/.test(text) ? 'literal' : 'mark', text: text.trim(), start, end, declares };
}

function wordsOf(text: string): Token[] {
  return [...text.matchAll(WORD_OR_MARK)].map(({ 0: word, index }) => {
    const kind = /^(\d|".)/.test(word) ? 'literal' : /^\w/.test(word) ? 'name' : 'mark';
    return { kind, text: word, start: index, end: index + word.length, declares: kind === 'name' };
  });
}

function requote(literal: string): string {
  const content = /^("""|'''|["'`])([\s\S]*)\1$/.exec(literal)?.[2] ?? literal;
  return `"${content.replace(/\\(["'])/g, '$1').replaceAll('\r\n', '\n')}"`;
}
