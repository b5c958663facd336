/** Finds the tests and suites that a file declares. */
import {
  contains,
  fieldOf,
  isString,
  type Language,
  nodesOf,
  type Span,
  type SyntaxNode,
} from '../../../../state/model/proof/syntax.ts';
import { type Source, textOf, tokensIn } from '../../source/source.ts';

/** A test or suite. The span includes its decorators and attributes. */
export interface Declaration extends Span {
  kind: 'test' | 'suite';
  title: string;
  body: Span;
  source: Source;
  suite: Declaration | undefined;
}

type Found = Pick<Declaration, 'kind' | 'title'> & { body: SyntaxNode | undefined };

const JS_MODIFIERS = 'describe|only|skip|todo|fixme|fails?|failing|skipIf|runIf|each|for|concurrent|sequential|serial';
const JS_CALL = new RegExp(
  `^(?:(?:t|ctx|Deno|QUnit)\\.)?[xf]?(it|test|specify|describe|suite|context)(?:\\s*\\.(?:${JS_MODIFIERS})\\b(?:[(\`][^]*)?)*$`,
);
const RUBY_CALL = /^[xf]?(it|specify|test|scenario|example|describe|context|feature)$/;
const SUITE = /describe|suite|context|feature/;

/** Matched against the tokens before a test's body, with string contents removed. */
export const SKIP_MARKER =
  /(?<!marks = (?:\w+ \. )*)\b(x(it|test|specify|describe|context)|skip(if|If|Unless)?|Skip|runIf|todo|fixme|fails|failing|xfail|expectedFailure|pending|ignore|Ignore|Disabled\w*|Explicit)\b(?! : false)|# \[ cfg \( (?!test \))/g;
const SKIP_CALL =
  /\b(t|b|tb|this|self|ctx|context|test|pytest|Assert) (\.|->) (skip|Skip|todo|fixme|xfail|Ignore|markTestSkipped)\w* \(|\braise (\w+ \. )*SkipTest|(?<!\. )\b(skip|pending) ""/g;

const SKIPS_FILE = /^(pytestmark\b.*(skip|xfail)|__test__ = False|#!\[cfg\((?!test\))|\/\/go:build )/gm;

const FINDERS: Record<Language, (node: SyntaxNode) => Found | null> = {
  js: (node) => (node.type === 'call_expression' ? jsCall(node) : null),
  python: (node) => named(node, 'function_definition', /^test/) ?? suite(node, 'class_definition'),
  go: (node) =>
    named(node, 'function_declaration', /^(?!TestMain$)(Test|Fuzz|Benchmark|Example)(?![a-z])/) ??
    named(node, 'method_declaration', /^Test/) ??
    (node.type === 'call_expression' && /^t\.Run\("/.test(node.text) ? called(node, 'test') : null),
  rust: (node) =>
    marked(node, 'function_item', /#\[(\w+::)*(r?s?test|test_case|\w+_test)\b/) ?? suite(node, 'mod_item'),
  shell: (node) => named(node, 'function_definition', /^test/),
  ruby: (node) => {
    const method = node.type === 'call' ? (fieldOf(node, 'method')?.text ?? '') : '';
    const isCall = RUBY_CALL.test(method) && fieldOf(node, 'block') !== undefined;
    return isCall ? called(node, SUITE.test(method) ? 'suite' : 'test') : named(node, 'method', /^test_/);
  },
  java: (node) => marked(node, 'method_declaration', /@\w*Test\b/) ?? suite(node, 'class_declaration'),
  csharp: (node) => marked(node, 'method_declaration', /\[(Fact|Theory|Test)/) ?? suite(node, 'class_declaration'),
  php: (node) =>
    named(node, 'method_declaration', /^test/) ??
    marked(node, 'method_declaration', /#\[Test\b/) ??
    (node.type === 'function_call_expression' && /^(it|test)\(/.test(node.text) ? called(node, 'test') : null),
};

const known = new WeakMap<Source, Declaration[]>();

/** A file's tests and suites, in source order. Suites that contain no test are omitted. */
export function declarationsIn(source: Source): Declaration[] {
  const declarations = known.get(source) ?? find(source);
  known.set(source, declarations);
  return declarations;
}

export function testsIn(source: Source): Declaration[] {
  return declarationsIn(source).filter(({ kind }) => kind === 'test');
}

/** Counts the skip markers that apply to a test: its own, its suites' and its file's. */
export function skipsOf(declaration: Declaration): number {
  const { source, start, body, kind, suite } = declaration;
  const count = (span: Span, pattern: RegExp): number => bareText(source, span).match(pattern)?.length ?? 0;
  const all = kind === 'test' ? count(body, SKIP_CALL) : 0;
  const subtests = all > 0 ? declarationsIn(source).filter((each) => each.suite === declaration) : [];
  const calls = subtests.reduce((rest, subtest) => rest - count(subtest, SKIP_CALL), all);
  const around = suite ? skipsOf(suite) : (source.text.match(SKIPS_FILE)?.length ?? 0);
  return count({ start, end: body.start }, SKIP_MARKER) + calls + around;
}

/** Whether a test is marked `.only` or similar, which skips the others. */
export function isFocused({ source, start, body }: Declaration): boolean {
  return /^f(it|describe|context)\b|[.{,] (only|focus)\b/.test(bareText(source, { start, end: body.start }));
}

function bareText(source: Source, span: Span): string {
  return textOf(tokensIn(source, span)).replace(/"(?:\\.|[^"\\])*"/g, '""');
}

function find(source: Source): Declaration[] {
  const { tree } = source;
  if (!tree) return [];
  const all: Declaration[] = [];
  const holdsTests = new Set<Declaration>();
  for (const node of nodesOf(tree.root)) {
    const found = FINDERS[tree.language](node);
    if (!found) continue;
    let suite = all.at(-1);
    while (suite && !contains(suite, node)) suite = suite.suite;
    const body = found.body ?? { start: node.end, end: node.end };
    all.push({ ...found, ...spanOf(node), body: { start: body.start, end: body.end }, source, suite });
    for (let each = suite; each && found.kind === 'test'; each = each.suite) holdsTests.add(each);
  }
  return all.filter((each) => each.kind === 'test' || holdsTests.has(each));
}

function spanOf(node: SyntaxNode): Span {
  const { parent } = node;
  if (parent?.type === 'decorated_definition' || parent?.type === 'await_expression') return spanOf(parent);
  const siblings = node.type.endsWith('_item') ? (parent?.children ?? []) : [];
  let index = siblings.indexOf(node);
  while (siblings[index - 1]?.type === 'attribute_item') index--;
  return { start: siblings[index]?.start ?? node.start, end: node.end };
}

function jsCall(node: SyntaxNode): Found | null {
  const callee = fieldOf(node, 'function')?.text ?? '';
  if (node.field === 'function' || !JS_CALL.test(callee)) return null;
  const found = called(node, SUITE.test(callee.replace(/[(`].*/s, '')) ? 'suite' : 'test');
  // Playwright's `test.skip(condition, 'why')` declares nothing.
  return found.body || /^\(\s*['"`]/.test(fieldOf(node, 'arguments')?.text ?? '') ? found : null;
}

function called(node: SyntaxNode, kind: Found['kind']): Found {
  const args = fieldOf(node, 'arguments')?.children.filter(({ type }) => !/^[(),]$/.test(type)) ?? [];
  const [first] = args;
  const title = first && (isString(first) || /^['"]/.test(first.text)) ? first.text.slice(1, -1) : (first?.text ?? '');
  const callback = args.flatMap((arg) => [arg, ...arg.children]).find(({ type }) => /function|func_literal/.test(type));
  return { kind, title, body: fieldOf(node, 'block') ?? fieldOf(callback, 'body') };
}

function named(node: SyntaxNode, type: string, name: RegExp): Found | null {
  const title = node.type === type ? fieldOf(node, 'name')?.text : undefined;
  return title && name.test(title) ? { kind: 'test', title, body: fieldOf(node, 'body') } : null;
}

function suite(node: SyntaxNode, type: string): Found | null {
  const found = named(node, type, /./);
  return found && { ...found, kind: 'suite' };
}

/** A function with an attribute or an annotation that makes it a test. */
function marked(node: SyntaxNode, type: string, mark: RegExp): Found | null {
  const found = named(node, type, /./);
  const { parent } = node;
  if (!found || !parent) return null;
  const header = parent.text.slice(spanOf(node).start - parent.start, (found.body?.start ?? node.end) - parent.start);
  return mark.test(header) ? found : null;
}
