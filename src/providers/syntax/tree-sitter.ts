/** Parses source with tree-sitter. The library, and each grammar, loads when it is first needed. */
import { createRequire } from 'node:module';
import type { Parser, TreeCursor } from 'web-tree-sitter';
import { type Language, languageOf, type SyntaxNode, type SyntaxTree } from '../../state/model/proof/syntax.ts';

/** In characters. */
const LARGEST_SOURCE = 1_000_000;

const parsers = new Map<string, Promise<Parser>>();
let library: Promise<typeof import('web-tree-sitter')> | undefined;

export async function parse(path: string, text: string): Promise<SyntaxTree | null> {
  const language = languageOf(path, text);
  if (!language || text.length > LARGEST_SOURCE) return null;
  const grammar = grammarFor(language, path);
  const parser = parsers.get(grammar) ?? load(grammar);
  parsers.set(grammar, parser);
  const tree = (await parser).parse(text);
  if (!tree) return null;
  const cursor = tree.walk();
  try {
    return { language, root: copyTree(cursor, text), hasErrors: tree.rootNode.hasError };
  } finally {
    cursor.delete();
    tree.delete();
  }
}

function grammarFor(language: Language, path: string): string {
  if (language === 'js') return path.endsWith('.tsx') ? 'tsx' : /\.[cm]?ts$/.test(path) ? 'typescript' : 'javascript';
  return language === 'shell' ? 'bash' : language === 'csharp' ? 'c-sharp' : language;
}

async function load(grammar: string): Promise<Parser> {
  library ??= import('web-tree-sitter').then(async (loaded) => {
    await loaded.Parser.init();
    return loaded;
  });
  const { Parser, Language } = await library;
  const file = createRequire(import.meta.url).resolve(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${grammar}.wasm`);
  return new Parser().setLanguage(await Language.load(file));
}

/**
 * Copies the tree into plain objects. tree-sitter's nodes live in WebAssembly memory, which is not garbage-collected.
 */
function copyTree(cursor: TreeCursor, source: string): SyntaxNode {
  const copy = (parent: SyntaxNode | null): SyntaxNode => {
    const { nodeType: type, currentFieldName: field, startIndex: start, endIndex: end } = cursor;
    const node: SyntaxNode = { type, field, start, end, parent, children: [], text: source.slice(start, end) };
    parent?.children.push(node);
    return node;
  };
  let node = copy(null);
  for (;;) {
    if (cursor.gotoFirstChild()) {
      node = copy(node);
      continue;
    }
    while (!cursor.gotoNextSibling()) {
      if (!node.parent) return node;
      cursor.gotoParent();
      node = node.parent;
    }
    node = copy(node.parent);
  }
}
