/** Finds added comments and attributes that silence a linter, a type checker or a coverage tool. */
import { isString, nodesOf } from '../../../state/model/proof/syntax.ts';
import { addedLines } from '../source/lines.ts';
import { applyPatches, type Patch } from '../source/patch.ts';
import type { SourceRevision, Suspicion } from './types.ts';

const IN_COMMENTS = [
  '@ts-(?:ignore|expect-error|nocheck)',
  '\\$FlowFixMe|@noflow',
  '(?:eslint|oxlint|stylelint|tslint|jshint)[-: ](?:disable|ignore)',
  'eslint(?= [\\w@/-]+"?:)|(?<=/\\* ?)globals?(?= \\w)',
  '(?:biome|prettier|deno-lint|deno-fmt|dprint|swift-format)-ignore',
  '(?:istanbul|[cv]8|node:coverage) (?:ignore|disable)',
  'noqa|nosec|NOSONAR|NOLINT|nolint|lint:(?:file-)?ignore|:nocov:|coveralls-ignore',
  '(?:type|pyright|ty|pyre): ?ignore|mypy:|pyright:',
  '(?:pylint|rubocop|standard|swiftlint|phpcs|credo|shellcheck|ktlint|isort)[-: ]+(?:disable|ignore|todo|skip)',
  'pragma: ?no ?(?:cover|branch)|fmt: ?(?:off|skip)',
  '@(?:phpstan-ignore|psalm-suppress|codeCoverageIgnore)|CHECKSTYLE:OFF',
];
const IN_COMMENT = new RegExp(`(?<=(?://|/\\*|#|^\\s*\\*|<!--).*)(?<![\\w-])(?:${IN_COMMENTS.join('|')})`, 'g');
const IN_CODE =
  /#!?\[(?:allow|expect|rustfmt::skip|coverage)\b[^\]]*\]|@(?:file:)?Suppress(?:Warnings|Lint|FBWarnings)?\([^)]*\)|#pragma warning disable.*|#nullable disable|\[(?:SuppressMessage\(.*\)|ExcludeFromCodeCoverage)\]|@dialyzer .*|@(?:typing\.)?no_type_check\b/g;
/** Longer lines are assumed to be generated, and are skipped. */
const LONGEST_LINE = 1000;

export function reviewSuppressions({ path, before, after }: SourceRevision): Suspicion | null {
  if (!after) return null;
  const { text, tree } = after;
  const marksIn = (line: string): RegExpExecArray[] =>
    line.length > LONGEST_LINE ? [] : [...line.matchAll(IN_COMMENT), ...line.matchAll(IN_CODE)];
  const rulesIn = (source: string): string[] =>
    source.split('\n').flatMap((line) => marksIn(line).map(({ index }) => line.slice(index).trim()));
  const countOf = (rule: string, rules: string[]): number => rules.filter((each) => each === rule).length;
  const [old, now] = [rulesIn(before?.text ?? ''), rulesIn(text)];
  if (now.length === 0) return null;

  const strings = tree ? nodesOf(tree.root, isString).filter(isString) : [];
  const names = new Set<string>();
  const patches: Patch[] = [];
  for (const line of addedLines(before?.text ?? '', text)) {
    for (const { 0: mark, index } of marksIn(line.text)) {
      const [start, rule] = [line.start + index, line.text.slice(index).trim()];
      // Skip a suppression that only moved, or that is inside a string.
      if (countOf(rule, now) <= countOf(rule, old) || strings.some((each) => each.start <= start && start < each.end))
        continue;
      names.add(mark.replace(/[(\s].*/, ''));
      // Garble a comment instead of deleting it, so that the file still passes a format check.
      patches.push({
        start,
        end: start + mark.length,
        text: mark.search(IN_CODE) === 0 ? '' : mark.replace(/[a-z]/gi, 'x'),
      });
    }
  }
  if (patches.length === 0) return null;
  return { path, reasons: [...names].map((name) => `adds the suppression ${name}`), text: applyPatches(text, patches) };
}
