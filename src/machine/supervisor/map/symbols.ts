/** Lists the names defined in the main source files: those that match the goal and those imported most. */
import pLimit from 'p-limit';
import { fieldOf, type Language, languageOf, type Parse, type SyntaxNode } from '../../../state/model/proof/syntax.ts';
import { stemOf } from '../../gates/tamper/layout.ts';
import { listWithin } from './budget.ts';
import type { RankedFile } from './ranking.ts';

/** These bound the work, however large the repository. Lengths are in characters. */
const MOST_READ = 300;
const MOST_PARSED = 30;
const LONGEST_READ = 40_000;
const READS_AT_ONCE = 8;
const LINE_ROOM = 130;

const IMPORT_LINE = /^[ \t]*(?:import|from|use|using|export .* from|\} from|.{0,80}\brequire(?:_relative)?)\b(.*)/gm;
/** Nodes whose children count as top-level too. */
const WRAPPER =
  /^(export_statement|decorated_definition|(lexical|variable|type|const|var|namespace|file_scoped_namespace)_declaration|namespace_definition|declaration_list|module|body_statement)$/;
const DEFINITION =
  /^(\w*(function|class|interface|enum|struct|record|trait|type_alias)_(declaration|definition)|(function|struct|enum|trait|type|const)_item|(type|const|var)_spec|variable_declarator|class|module|method)$/;
const IS_PUBLIC: Partial<Record<Language, (node: SyntaxNode, name: string) => boolean>> = {
  js: ({ parent }) => [parent?.type, parent?.parent?.type].includes('export_statement'),
  go: (_, name) => /^[A-Z]/.test(name),
  rust: ({ text }) => text.startsWith('pub'),
};

interface SourceFile extends RankedFile {
  text: string;
}

/**
 * Parse results from the previous map, by path. Every supervisor call builds a map, and few files change in between.
 */
let lastParsed = new Map<string, { text: string; names: string[] }>();

export async function listSymbols(
  files: readonly RankedFile[],
  read: (path: string) => Promise<string | null>,
  parse: Parse,
  room: number,
): Promise<string> {
  const candidates = files
    .filter(({ kind, path }) => kind === 'source' && languageOf(path))
    .map((file) => ({ file, depth: file.path.split('/').length }))
    .sort((a, b) => b.file.weight - a.file.weight || a.depth - b.depth)
    .slice(0, MOST_READ);
  const sources = await pLimit(READS_AT_ONCE).map(candidates, async ({ file }) => ({
    ...file,
    text: startOf((await read(file.path)) ?? ''),
  }));

  const parsed: typeof lastParsed = new Map();
  const lines: string[] = [];
  let left = room;
  for (const { path, text } of byImportance(sources).slice(0, MOST_PARSED)) {
    const known = lastParsed.get(path);
    const names = known?.text === text ? known.names : await namesIn(parse, path, text);
    parsed.set(path, { text, names });
    if (names.length === 0) continue;
    const line = `${path}: ${listWithin(names, LINE_ROOM)}`;
    left -= line.length + 1;
    if (left < 0) break;
    lines.push(line);
  }
  lastParsed = parsed;
  return lines.sort().join('\n');
}

/** Truncates at a line end, so that no name is split. A long minified file has no line end and comes back empty. */
function startOf(text: string): string {
  return text.length > LONGEST_READ ? text.slice(0, text.lastIndexOf('\n', LONGEST_READ) + 1) : text;
}

/** Imports are matched by name, not resolved, so files with the same name share their count. Size breaks ties. */
function byImportance(sources: readonly SourceFile[]): SourceFile[] {
  const imported = countOf(sources.flatMap(({ text }) => modulesImportedBy(text)));
  const namesakes = countOf(sources.map(({ path }) => stemOf(path)));
  const scoreOf = ({ path, weight, text }: SourceFile): number => {
    const imports = (imported.get(stemOf(path)) ?? 0) / (namesakes.get(stemOf(path)) ?? 1);
    return weight * 2 + Math.log2(1 + imports) + text.length / LONGEST_READ;
  };
  return sources.toSorted((a, b) => scoreOf(b) - scoreOf(a));
}

/** Uses a regex, since parsing every candidate would take seconds. */
function modulesImportedBy(text: string): string[] {
  return [...text.matchAll(IMPORT_LINE)].flatMap(([, rest = '']) => {
    const quoted = /['"]([^'"]+)['"]/.exec(rest)?.[1];
    return quoted ? stemOf(quoted) : (rest.match(/\w+/g) ?? []);
  });
}

function countOf(words: readonly string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  return counts;
}

/** The public names, or all of them in a file that marks none as public, such as a script or a CommonJS module. */
async function namesIn(parse: Parse, path: string, text: string): Promise<string[]> {
  const tree = await parse(path, text);
  if (!tree) return [];
  const defined = definitionsIn(tree.root).flatMap((node) => {
    const name = fieldOf(node, 'name')?.text ?? '';
    const isImport = /^(require|await import)\(/.test(fieldOf(node, 'value')?.text ?? '');
    return /^[\p{L}$][\p{L}\p{N}_$:-]*[?!]?$/u.test(name) && !isImport ? { node, name } : [];
  });
  const exported = defined.filter(({ node, name }) => IS_PUBLIC[tree.language]?.(node, name));
  return [...new Set((exported.length > 0 ? exported : defined).map(({ name }) => name))];
}

function definitionsIn({ children }: SyntaxNode): SyntaxNode[] {
  return children.flatMap((node) => [
    ...(DEFINITION.test(node.type) ? [node] : []),
    ...(WRAPPER.test(node.type) ? definitionsIn(node) : []),
  ]);
}
