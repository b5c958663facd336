import type { Span } from './tokens.ts';

export interface Patch extends Span {
  text: string;
}

/** A patch that lies inside another is dropped. */
export function applyPatches(source: string, patches: readonly Patch[]): string {
  const rank = ({ start, end }: Patch): number => (start === end ? source.length + 1 : end - start);
  let result = '';
  let at = 0;
  for (const patch of patches.toSorted((a, b) => a.start - b.start || rank(b) - rank(a))) {
    if (patch.start < at) continue;
    result += source.slice(at, patch.start) + patch.text;
    at = patch.end;
  }
  return result + source.slice(at);
}

export function indentAt(source: string, at: number): string {
  return /^[ \t]*/.exec(source.slice(source.lastIndexOf('\n', at) + 1, at))?.[0] ?? '';
}

/** The text of a span, with its later lines indented for a new place. */
export function excerpt(source: string, span: Span, indent = indentAt(source, span.start)): string {
  return source.slice(span.start, span.end).replaceAll(`\n${indentAt(source, span.start)}`, `\n${indent}`);
}
