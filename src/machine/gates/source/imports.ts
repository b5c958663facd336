import { nodesOf, type SyntaxNode, type SyntaxTree } from '../../../state/model/proof/syntax.ts';

const IMPORT_TYPE =
  /^(import_statement|import_from_statement|import_spec|use_declaration|using_directive|namespace_use_declaration)$/;
const REQUIRE = /^((const|let|var)\s[^=;]+=\s*)?require(_relative|_once)?[\s(]*['"][^'"]*['"]\)?(\.\w+)*;?$/;

export function isImport({ type, text, parent }: SyntaxNode): boolean {
  if (type === 'import_declaration') return parent?.type === 'program';
  return IMPORT_TYPE.test(type) || (parent?.parent === null && REQUIRE.test(text));
}

export function importsIn(tree: SyntaxTree | null): SyntaxNode[] {
  return tree ? nodesOf(tree.root, isImport).filter(isImport) : [];
}

/** The npm packages that a JavaScript file imports or requires. */
export function packagesIn({ root }: SyntaxTree): string[] {
  const isSpecifier = ({ type, field, parent }: SyntaxNode): boolean =>
    type === 'string' && (field === 'source' || /^(require|import)\(/.test(parent?.parent?.text ?? ''));
  const names = nodesOf(root)
    .filter(isSpecifier)
    .flatMap(({ text }) => /^.((?:@[\w.-]+\/)?\w[\w.-]*)[/'"]/.exec(text)?.[1] ?? []);
  return [...new Set(names)];
}
