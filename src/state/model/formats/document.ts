/** Reads the YAML or JSON that people write. */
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
  visit,
} from 'yaml';
import { invalid, messageOf } from '../common/errors.ts';
import { MAX_FILE_BYTES, MAX_FILE_MB } from '../common/limits.ts';
import { bare, type KeyPath, type Located } from '../common/values.ts';

/**
 * How a scalar without quotes is read.
 * - `lossless`: a number or flag only if it would print as it was typed. `3.10`, `01234` and `True` are text, which
 *   `conform` converts where a schema wants a number or a flag.
 * - `text`: always as it was typed, even `null`.
 * - `yaml`: by YAML's own rules, for values that no schema of ours describes.
 */
export type Scalars = 'lossless' | 'text' | 'yaml';

export function readDocument(text: string, source: string, scalars: Scalars = 'lossless'): Located {
  if (text.length > MAX_FILE_BYTES) throw tooLarge(source);
  try {
    return parse(plainLines(text), source, scalars);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw invalid(`${source} is nested too deeply to read. Put text that has many colons or brackets in quotes.`);
  }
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

/** The YAML between the two `---` lines at the top, with its line numbers kept, and the text below. */
export function splitFrontMatter(text: string): { front: string; body: string } {
  const whole = text.replace(/\r\n?/g, '\n');
  const match = /^(\s*)---[ \t]*(\n[\s\S]*?)?\n---[ \t]*(?:\n|$)/.exec(whole);
  return { front: match ? `${match[1]}${match[2] ?? ''}` : '', body: whole.slice(match?.[0].length ?? 0).trim() };
}

/** Without a byte-order mark, and with every line ended by a newline alone. */
export function plainLines(text: string): string {
  return text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
}

export function tooLarge(source: string): Error {
  return invalid(`${source} is larger than ${MAX_FILE_MB} MB, the most that cloop reads. Split it into smaller files.`);
}

function parse(text: string, source: string, scalars: Scalars): Located {
  const lineCounter = new LineCounter();
  const at = (offset: number): string => `${source}:${lineCounter.linePos(offset).line}`;
  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true, uniqueKeys: false });
  const [error] = document.errors;
  if (error) {
    const cause = error.code === 'MULTIPLE_DOCS' ? 'A second document starts here; keep one' : error.message;
    throw invalid(`${at(error.pos[0])}: this is not valid YAML or JSON. ${cause}.`);
  }
  if (scalars !== 'yaml') keepAsTyped(document, scalars);
  inspect(document, at);
  try {
    return { value: document.toJS({ maxAliasCount: -1 }), where: (path) => at(offsetOf(document, path)) };
  } catch (cause) {
    throw invalid(`${source}: this is not valid YAML or JSON. ${messageOf(cause)}.`);
  }
}

function keepAsTyped(document: Document, scalars: Scalars): void {
  visit(document, {
    Scalar(_, node) {
      const { value, source, tag } = node;
      // The merge key `<<` is a symbol.
      if (source === undefined || tag || typeof value === 'symbol') return;
      if (scalars === 'text' || (value !== null && String(value) !== source)) node.value = source;
    },
  });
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
