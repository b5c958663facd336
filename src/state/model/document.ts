import { distance } from 'fastest-levenshtein';
import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from 'yaml';
import type * as z from 'zod';
import { invalid, messageOf } from './errors.ts';

export type KeyPath = readonly PropertyKey[];

/** A YAML or JSON text that can say where each of its values stands. */
export interface Located {
  value: unknown;
  /** `file:line` of the deepest part of the path that exists. */
  where(path: KeyPath): string;
}

export function readDocument(text: string, source: string): Located {
  const lines = new LineCounter();
  const document = parseDocument(text.replace(/^\uFEFF/, ''), { lineCounter: lines, prettyErrors: false, merge: true });
  const at = (offset: number): string => `${source}:${lines.linePos(offset).line}`;
  const [error] = document.errors;
  if (error) throw invalid(`${at(error.pos[0])}: this is not valid YAML or JSON. ${error.message}.`);
  try {
    return { value: document.toJS(), where: (path) => at(offsetOf(document, path)) };
  } catch (cause) {
    throw invalid(`${source}: ${messageOf(cause)}. Write the values out instead of using aliases.`);
  }
}

function offsetOf(document: Document, path: KeyPath): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const key of path) {
    const pair = isMap(node) ? node.items.find((each) => isScalar(each.key) && each.key.value === key) : undefined;
    node = isSeq(node) ? node.get(key, true) : pair?.value;
    const anchor = pair?.key ?? node;
    if (!isNode(anchor)) break;
    offset = anchor.range?.[0] ?? offset;
  }
  return offset;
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
  const bare = (text: string): string => text.toLowerCase().replace(/[-_ ]/g, '');
  return known
    .map((each) => ({ word: each, distance: distance(bare(word), bare(each)) }))
    .reduce((best, each) => (each.distance < best.distance ? each : best));
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
