/** A rough tree of statements and brackets: the same however the code is formatted, and made from any text. */
import { type Language, type Span, type Token, tokenize } from './tokens.ts';

/** A block holds statements, a list holds what commas separate. */
export interface Group extends Span {
  kind: 'block' | 'list';
  open: string;
  items: Item[];
  text: string;
}

export type Part = Token | Group;

/** A statement, or an entry of a list. */
export interface Item extends Span {
  /** Python's decorators and Rust's attributes. */
  attributes: Item[];
  parts: Part[];
  /** All of it, with one space between tokens. */
  text: string;
  /** Its own tokens, with strings and groups emptied: `test . skip ()`. */
  head: string;
}

interface Cursor {
  source: string;
  language: Language;
  tokens: Token[];
  at: number;
}

type Ended = (token: Token) => boolean;

const BRACKETS = new Map(Object.entries({ '(': ')', '[': ']', '{': '}' }));
const SHELL_BLOCKS = new Map(Object.entries({ if: 'fi', case: 'esac', for: 'done', while: 'done', until: 'done' }));
const PYTHON_BLOCK = /^(async|def|class|if|elif|else|for|while|with|try|except|finally)$/;
const NOT_CALLED = /^(async|await|assert|return|in|of|and|or|not|yield)$/;

export function outline(source: string, language: Language): Group {
  const cursor = { source, language, tokens: tokenize(source, language), at: 0 };
  return groupOf(
    'block',
    '',
    readItems(cursor, 'block', () => false),
    { start: 0, end: source.length },
  );
}

export function isGroup(part: Part | undefined): part is Group {
  return part?.kind === 'block' || part?.kind === 'list';
}

export function childrenOf(item: Item): Item[] {
  return item.parts.flatMap((part) => (isGroup(part) ? part.items : []));
}

export function descendantsOf(item: Item): Item[] {
  return [item, ...childrenOf(item).flatMap(descendantsOf)];
}

export function tokensOf(item: Item): Token[] {
  return item.parts.flatMap((part) => (isGroup(part) ? part.items.flatMap(tokensOf) : [part]));
}

/** Whether the part at `index` holds the arguments of a call. */
export function isCall(parts: readonly Part[], index: number): boolean {
  const [previous, part] = [parts[index - 1], parts[index]];
  if (!previous || !isGroup(part) || part.open !== '(') return false;
  return isGroup(previous) || previous.text === '!' || (previous.kind === 'word' && !NOT_CALLED.test(previous.text));
}

function groupOf(kind: Group['kind'], open: string, items: Item[], span: Span): Group {
  const inside = items.map(({ text }) => text).join(kind === 'block' ? ' ; ' : ' , ');
  return { kind, open, items, text: [open, inside, BRACKETS.get(open)].filter(Boolean).join(' '), ...span };
}

function itemOf(attributes: Item[], parts: Part[], span: Span): Item {
  const emptied = (part: Part): string => {
    if (isGroup(part)) return part.open + (BRACKETS.get(part.open) ?? '');
    return part.kind === 'string' ? '""' : part.text;
  };
  const text = [...attributes, ...parts].map((part) => part.text).join(' ');
  return { attributes, parts, text, head: parts.map(emptied).join(' '), ...span };
}

function spanFrom(cursor: Cursor, first: Token): Span {
  return { start: first.start, end: cursor.tokens[cursor.at - 1]?.end ?? first.end };
}

function readItems(cursor: Cursor, kind: Group['kind'], ended: Ended): Item[] {
  const items: Item[] = [];
  for (let token = cursor.tokens[cursor.at]; token && !ended(token); token = cursor.tokens[cursor.at]) {
    const filler = cursor.language === 'shell' && /^(then|do|else)$/.test(token.text);
    if (filler || token.text === (kind === 'list' ? ',' : ';')) {
      cursor.at++;
      continue;
    }
    const item = readItem(cursor, token, kind, ended);
    const docstring = cursor.language === 'python' && kind === 'block' && item.head === '""';
    if (!docstring) items.push(item);
  }
  return items;
}

function readItem(cursor: Cursor, first: Token, kind: Group['kind'], ended: Ended): Item {
  const attributes: Item[] = [];
  let parts: Part[] = [];
  let lead = first;
  for (let token: Token | undefined = first; token && !ended(token); token = cursor.tokens[cursor.at]) {
    if (kind === 'list' && token.text === ',') break;
    if (kind === 'block' && parts.length > 0) {
      if (isAttribute(cursor.language, parts, token)) {
        attributes.push(itemOf([], parts, spanFrom(cursor, lead)));
        [parts, lead] = [[], token];
      } else if (endsStatement(cursor.language, parts, token)) {
        if (token.text === ';') cursor.at++;
        break;
      }
    }
    cursor.at++;
    // In a TypeScript type, members are parted by semicolons or by lines, as the formatter likes.
    if (kind === 'list' && token.text === ';') continue;
    parts.push(readPart(cursor, token, parts, kind));
    unwrapLast(cursor, parts);
  }
  return itemOf(attributes, parts, spanFrom(cursor, first));
}

function readPart(cursor: Cursor, token: Token, parts: Part[], within: Group['kind']): Part {
  const [lead] = parts;
  const opensSuite = cursor.language === 'python' && within === 'block' && token.text === ':';
  if (opensSuite && lead && PYTHON_BLOCK.test(lead.text)) {
    const column = ({ start }: Span): number => start - cursor.source.lastIndexOf('\n', start);
    const items = readItems(cursor, 'block', (next) => next.startsLine && column(next) <= column(lead));
    return groupOf('block', ':', items, spanFrom(cursor, token));
  }
  const shellBlock = cursor.language === 'shell' && !lead ? SHELL_BLOCKS.get(token.text) : undefined;
  const close = shellBlock ?? BRACKETS.get(token.text);
  if (!close || (cursor.language === 'shell' && /^[([]$/.test(token.text))) return token;
  const kind = shellBlock || (token.text === '{' && opensBlock(cursor, token, parts)) ? 'block' : 'list';
  const items = readItems(cursor, kind, (next) => next.text === close);
  if (cursor.at < cursor.tokens.length) cursor.at++;
  return groupOf(kind, token.text, items, spanFrom(cursor, token));
}

/** Formatters add and drop the parentheses around a single expression. */
function unwrapLast(cursor: Cursor, parts: Part[]): void {
  const last = parts.at(-1);
  if (!isGroup(last) || last.open !== '(' || last.items.length !== 1 || isCall(parts, parts.length - 1)) return;
  if (cursor.tokens[cursor.at - 2]?.text !== ',') parts.splice(-1, 1, ...last.items.flatMap((item) => item.parts));
}

function opensBlock({ language, source }: Cursor, brace: Token, parts: Part[]): boolean {
  const previous = parts.at(-1)?.text ?? '';
  switch (language) {
    case 'js':
      return (
        parts.some(({ text }) => /^(function|class)$/.test(text)) ||
        /(\)|=>|^(else|try|catch|finally|do))$/.test(previous)
      );
    case 'go':
      // A literal's brace touches its type.
      return /(\)|^struct)$/.test(previous) || (!/^:?$/.test(previous) && /\s/.test(source.charAt(brace.start - 1)));
    case 'rust':
      return parts.some(({ text }) => /^(fn|impl|if|for|while)$/.test(text)) || !/^([A-Z]|::)/.test(previous);
    case 'python':
      return false;
    case 'shell':
      return true;
  }
}

function isAttribute(language: Language, parts: Part[], next: Token): boolean {
  if (language === 'python') return parts[0]?.text === '@' && next.startsLine;
  return language === 'rust' && parts[0]?.text === '#' && isGroup(parts[1]);
}

function endsStatement(language: Language, parts: Part[], next: Token): boolean {
  const [lead, last] = [parts[0]?.text ?? '', parts.at(-1)];
  if (next.text === ';') return !(language === 'go' && /^(for|if|switch)$/.test(lead) && last?.kind !== 'block');
  if (language === 'rust') {
    const innerAttribute = lead === '#' && isGroup(last);
    return innerAttribute || (last?.kind === 'block' && !/^(else|[.?])$/.test(next.text));
  }
  if (!next.startsLine) return false;
  if (language === 'python') return true;
  if (language === 'shell') return !/^(&&|\|\|?)$/.test(last?.text ?? '');
  const dangling = last?.kind === 'mark' && !/^(\+\+|--|[!>])$/.test(last.text);
  const bareCondition = /^(if|for|while)$/.test(lead) && parts.length === 2 && last?.kind === 'list';
  return !(dangling || bareCondition || /^([.?:+{,>|&=]|&&|\|\||=>|else|catch|finally)$/.test(next.text));
}
