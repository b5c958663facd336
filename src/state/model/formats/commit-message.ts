/** The message of a task's commit. Its title and summary are other people's text, and stay text. */
import wrap from 'wrap-ansi';
import { oneLine, plainText, trimMiddle } from '../common/text.ts';

const WIDTH = 72;
/** What commitlint's usual rules allow a line. */
const LONGEST_LINE = 100;
const LONGEST_SUMMARY = 2000;

const CONVENTIONAL_PREFIX = '^(?:feat|fix|docs|style|refactor|perf|test|build|ci|chore|revert)(?:\\([^()]+\\))?!?: ';
/** Git, GitHub and release tools give such a line a meaning of its own. */
const TRAILER = /^([ *|]*(?:BREAKING[ -]CHANGE|[A-Za-z][\w-]*(?! *:(?:\/\/|:|\d|$)))) *: */gim;
/** Git takes all below one of these for a patch, or cuts it off. */
const DIVIDER = /^(---|# -+ >8|diff -|Index: )/gm;

/** The first that matches a title decides. */
const TYPES: [type: string, title: RegExp][] = [
  ['fix', /^(fix|repair|correct|mend|resolve|prevent|stop|handle|guard)\b/i],
  ['refactor', /^(refactor|rename|move|extract|split|simplify|restructure|inline|clean up)\b/i],
  ['chore', /^(bump|upgrade|pin|set up|configure|scaffold)\b/i],
];
const DOCS = /\.(md|mdx|rst|adoc)$|(^|\/)docs?\//i;
const TESTS = /(^|\/)(tests?|__tests__|spec)\/|[._](test|spec)\.\w+$|(^|\/)test_[^/]+$/;

export interface CommitDetails {
  title: string;
  summary: string;
  /** The paths that the commit changes. */
  files: readonly string[];
  conventional: boolean;
  trailers: readonly string[];
}

export function isConventional(subject: string): boolean {
  return new RegExp(`${CONVENTIONAL_PREFIX}\\S`).test(subject);
}

export function commitMessage({ title, summary, files, conventional, trailers }: CommitDetails): string {
  const line = oneLine(title);
  const heading = conventional ? conventionalSubject(line, files) : line;
  const subject = shortened(heading, conventional ? WIDTH : LONGEST_LINE);
  const paragraphs = [subject === heading ? '' : line, trimMiddle(plainText(summary).trim(), LONGEST_SUMMARY)];
  return `${[subject, ...paragraphs.map((text) => asBody(text, conventional)), trailers.join('\n')].filter(Boolean).join('\n\n')}\n`;
}

function conventionalSubject(title: string, files: readonly string[]): string {
  const [, given, rest = title] = new RegExp(`(${CONVENTIONAL_PREFIX})(.+)`, 'i').exec(title) ?? [];
  const words = rest.replace(/[.\s]+$/, '');
  const only = (kind: RegExp): boolean => files.length > 0 && files.every((file) => kind.test(file));
  const byTitle = TYPES.find(([, verbs]) => verbs.test(words.replace(/^\S+: /, '')))?.[0] ?? 'feat';
  const prefix = given?.toLowerCase() ?? `${only(DOCS) ? 'docs' : only(TESTS) ? 'test' : byTitle}: `;
  // commitlint wants a lower-case first letter, which would spoil a name such as API or OAuth. In backticks it passes.
  const isName = !/^\p{L}\p{Ll}*(?![\p{L}\d])/u.test(words) && /^\p{Lu}/u.test(words);
  return (
    prefix + (isName ? words.replace(/^[\p{L}\d_.-]+/u, '`$&`') : words.replace(/^./u, (first) => first.toLowerCase()))
  );
}

function shortened(line: string, limit: number): string {
  return line.length > limit ? `${wrap(line, limit - 1, { hard: true }).split('\n')[0]}…` : line;
}

function asBody(text: string, conventional: boolean): string {
  const lines = text.split('\n').flatMap((line) => {
    const indent =
      /^\s*/
        .exec(line)?.[0]
        .replaceAll('\t', '  ')
        .slice(0, WIDTH / 2) ?? '';
    const soft = wrap(line.trim(), WIDTH - indent.length);
    // A cut URL leads nowhere, so only commitlint is a reason to cut one. A little room is left for what is added below.
    return wrap(soft, LONGEST_LINE - indent.length - 4, { hard: conventional })
      .split('\n')
      .map((part) => (part ? indent + part : ''));
  });
  return lines.join('\n').replace(DIVIDER, ' $1').replace(TRAILER, '$1 - ').trimEnd();
}
