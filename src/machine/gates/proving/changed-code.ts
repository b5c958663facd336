/** The code that a change wrote: what tests are expected to look at. */
import { contains, type Span, type SyntaxNode, type SyntaxTree } from '../../../state/model/proof/syntax.ts';
import { addedLines, type Line } from '../source/lines.ts';
import type { SourceRevision } from '../tamper/index.ts';
import { embeddedTests } from '../tamper/tests/embedded.ts';

const GENERATED = /@generated|DO NOT EDIT|auto-?generated/i;
const NO_BEHAVIOUR = /\.d\.[cm]?ts$|\.min\.js$|(^|\/)(docs?|examples?|bench(marks?)?|vendor)\/|\.config\.\w+$/;

export interface ChangedCode {
  path: string;
  text: string;
  tree: SyntaxTree;
  isNew: boolean;
  /** The changed line on which a position lies. Undefined for any other, and inside embedded tests. */
  lineAt(position: number): Line | undefined;
  touches(span: Span): boolean;
}

export function changedCode(revisions: readonly SourceRevision[]): ChangedCode[] {
  return revisions.flatMap(({ path, before, after }) => {
    if (!after?.tree || NO_BEHAVIOUR.test(path) || GENERATED.test(after.text.slice(0, 500))) return [];
    const tests = embeddedTests(after);
    const lines = addedLines(before?.text ?? '', after.text).filter(
      ({ end }) => !tests.some((test) => contains(test, { start: end - 1, end: end - 1 })),
    );
    const firstFrom = (position: number): Line | undefined => {
      let [low, high] = [0, lines.length];
      while (low < high) {
        const middle = (low + high) >> 1;
        if ((lines[middle]?.end ?? position) < position) low = middle + 1;
        else high = middle;
      }
      return lines[low];
    };
    const lineAt = (position: number): Line | undefined => {
      const line = firstFrom(position);
      return line && line.start <= position ? line : undefined;
    };
    const touches = ({ start, end }: Span): boolean => (firstFrom(start)?.start ?? end) < end;
    return lines.length > 0
      ? { path, text: after.text, tree: after.tree, isNew: before === null, lineAt, touches }
      : [];
  });
}

export function isFunction({ type, children }: SyntaxNode): boolean {
  return (
    children.length > 0 &&
    /^((generator_)?function(_declaration|_expression|_definition|_item)?|arrow_function|(singleton_)?method(_definition|_declaration)?)$/.test(
      type,
    )
  );
}
