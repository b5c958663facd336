import { distance } from 'fastest-levenshtein';
import { CORE_SCHEMA, load } from 'js-yaml';
import {
  type Document,
  isAlias,
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
} from 'yaml';
import type * as z from 'zod';
import { invalid, messageOf } from './errors.ts';
import { MAX_FILE_BYTES, MAX_FILE_MB } from './limits.ts';

export type KeyPath = readonly PropertyKey[];

/** A YAML or JSON text that can say where each of its values stands. */
export interface Located {
  value: unknown;
  /** `file:line` of the deepest part of the path that exists. */
  where(path: KeyPath): string;
  /** What was passed over in reading it. */
  warnings?: string[];
}

/** The parser that knows lines is ten times slower than those that do not. Past this size, it waits for a mistake. */
const LARGE = 200_000;

export function readDocument(text: string, source: string): Located {
  if (text.length > MAX_FILE_BYTES) throw tooLarge(source);
  const clean = plainLines(text);
  const value = clean.length > LARGE ? parseQuickly(clean) : undefined;
  if (value === undefined) return parseWithLines(clean, source);
  let located: Located | undefined;
  const where = (path: KeyPath): string => {
    located ??= parseWithLines(clean, source);
    return located.where(path);
  };
  return { value, where };
}

/** Like `readDocument`, for a file that may have a title on top, or the code fence that it was pasted with. */
export function readTitled(text: string, source: string): Required<Located> {
  const { body, title } = withoutTitle(text);
  const warnings = title ? [`${source}:${title.line}: "${title.text}" is taken for a title, and ignored.`] : [];
  return { ...readDocument(body, source), warnings };
}

/** The text with its title made a comment and its fence blanked, so that every line keeps its number. */
export function withoutTitle(text: string): { body: string; title?: { line: number; text: string } } {
  const lines = plainLines(text).split('\n');
  const start = lines.findIndex((line) => /^\s*([[{"'%&!?|>]|-(\s|--\s*$)|[^#\s].*:(\s|$))/.test(line));
  const above = lines.slice(0, Math.max(start, 0));
  const last = lines.findLastIndex((line) => line.trim() !== '');
  if (above.some((line) => line.startsWith('```')) && lines[last]?.trim() === '```') lines[last] = '';
  const isTitle = (line: string): boolean => /^\s*[^#\s`]/.test(line);
  for (const [index, line] of above.entries()) if (isTitle(line) || line.startsWith('`')) lines[index] = `# ${line}`;
  const first = above.findIndex(isTitle);
  const title = first < 0 ? undefined : { line: first + 1, text: above[first]?.trim().slice(0, 60) ?? '' };
  return { body: lines.join('\n'), title };
}

/** Without a byte-order mark, and with every line ended by a newline alone. */
export function plainLines(text: string): string {
  return text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
}

export function tooLarge(source: string): Error {
  return invalid(`${source} is larger than ${MAX_FILE_MB} MB, the most that cloop reads. Split it into smaller files.`);
}

/** Undefined for a text that has a mistake, or may have aliases: those are for the careful parser. */
function parseQuickly(text: string): unknown {
  try {
    return JSON.parse(text.replace(/^(\s*#.*\n)+/, ''));
  } catch {
    // It may still be YAML.
  }
  const anchors = new Set(Array.from(text.matchAll(/&([^\s,[\]{}]+)/g), ([, name]) => name));
  for (const [, name] of text.matchAll(/\*([^\s,[\]{}]+)/g)) if (anchors.has(name)) return undefined;
  try {
    return load(text, { schema: CORE_SCHEMA });
  } catch {
    return undefined;
  }
}

function parseWithLines(text: string, source: string): Located {
  try {
    return parseCarefully(text, source);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw invalid(`${source} is nested too deeply to read. Put text that has many colons or brackets in quotes.`);
  }
}

function parseCarefully(text: string, source: string): Located {
  const lineCounter = new LineCounter();
  const at = (offset: number): string => `${source}:${lineCounter.linePos(offset).line}`;
  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true, uniqueKeys: false });
  const [error] = document.errors;
  if (error) {
    const cause = error.code === 'MULTIPLE_DOCS' ? 'A second document starts here; keep one' : error.message;
    throw invalid(`${at(error.pos[0])}: this is not valid YAML or JSON. ${cause}.`);
  }
  inspect(document, at);
  try {
    return { value: document.toJS({ maxAliasCount: -1 }), where: (path) => at(offsetOf(document, path)) };
  } catch (cause) {
    throw invalid(`${source}: this is not valid YAML or JSON. ${messageOf(cause)}.`);
  }
}

/** Refuses a key that is given twice, and aliases that would grow past the size limit. One pass, expanding nothing. */
function inspect(document: Document, at: (offset: number) => string): void {
  const NODE_BYTES = 16;
  const sizes = new Map<string, number>();
  let copied = 0;
  const refusal = (node: unknown, problem: string): Error =>
    invalid(`${at(isNode(node) ? (node.range?.[0] ?? 0) : 0)}: ${problem}`);

  const sizeOf = (node: unknown): number => {
    if (isPair(node)) return sizeOf(node.key) + sizeOf(node.value);
    if (isAlias(node)) {
      const size = sizes.get(node.source);
      if (size === undefined) throw refusal(node, `*${node.source} names no anchor. If it is text, put it in quotes.`);
      copied += size;
      if (copied <= MAX_FILE_BYTES) return size;
      throw refusal(
        node,
        `its aliases expand to more than ${MAX_FILE_MB} MB. Write the values out instead of using aliases.`,
      );
    }
    if (!isNode(node)) return 0;
    // An alias inside its own anchor never ends.
    if (node.anchor) sizes.set(node.anchor, Number.POSITIVE_INFINITY);
    const keys = new Set<string>();
    for (const { key } of isMap(node) ? node.items : []) {
      if (!isScalar(key) || typeof key.value === 'symbol') continue;
      if (keys.has(String(key.value))) throw refusal(key, `"${key.value}" is given twice. Keep one.`);
      keys.add(String(key.value));
    }
    const items: unknown[] = isCollection(node) ? node.items : [];
    const own = NODE_BYTES + (isScalar(node) ? String(node.value).length : 0);
    const size = items.reduce<number>((sum, item) => sum + sizeOf(item), own);
    if (node.anchor) sizes.set(node.anchor, size);
    return size;
  };
  sizeOf(document.contents);
}

function offsetOf(document: Document, path: KeyPath): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const key of path) {
    const pairs = isMap(node) ? node.items : [];
    const pair =
      pairs.find((each) => String(each.key) === key) ??
      pairs.find((each) => bare(String(each.key)) === bare(String(key)));
    node = isSeq(node) ? node.get(key, true) : pair?.value;
    const anchor = pair?.key ?? node;
    if (!isNode(anchor)) break;
    offset = anchor.range?.[0] ?? offset;
  }
  return offset;
}

/** The part of a document under a path. */
export function within({ where }: Located, path: KeyPath, value: unknown): Located {
  return { value, where: (rest) => where([...path, ...rest]) };
}

/** What is left of a word without its letter case and separators: `dependsOn` and `Depends-on` are the same. */
export function bare(word: string): string {
  return word.toLowerCase().replace(/[-_\s]/g, '');
}

/** `tasks[2].checks`, counting from 0 as scripts do. */
export function pathName(path: KeyPath): string {
  const parts = path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`));
  return parts.join('').replace(/^\./, '');
}

export function describeIssue(issue: z.core.$ZodIssue): string {
  const message = issue.message
    .replace(/^Invalid (input|option): /, '')
    .replace('received undefined', 'but it is missing');
  return issue.path.length > 0 ? `${pathName(issue.path)}: ${message}` : message;
}

export function describeIssues(error: z.ZodError): string {
  return error.issues.slice(0, 3).map(describeIssue).join('; ');
}

/** The known word that `word` is nearest to, and how many letters apart they are. */
export function nearest(word: string, known: readonly string[]): { word: string; distance: number } {
  return known
    .map((each) => ({ word: each, distance: distance(bare(word), bare(each)) }))
    .reduce((best, each) => (each.distance < best.distance ? each : best));
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
