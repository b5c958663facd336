/** A diff as the page draws it: both line numbers, the words that changed, and where a comment would go. */
import { diffWordsWithSpace } from 'diff';
import type { LineComment } from '../../state/model/plan/remarks.ts';
import { type DiffFile, type DiffLine, diffFiles } from '../diff-files.ts';

/** Word diffs take quadratic time, so a line that is longer or more changed than this gets no word highlights. */
const LONGEST_COMPARED = 1000;
const MOST_EDITS = 40;
const LEAST_KEPT = 0.3;

const CUT = /^\[… \d+ characters left out …\]$/;
const RENAMED = 'rename from ';

export type Place = Omit<LineComment, 'text'>;

export interface Row {
  kind: DiffLine['kind'];
  text: string;
  before: number | null;
  after: number | null;
  /** The line that it replaces, or that replaces it. */
  partner?: string;
}

export interface FileRows {
  path: string;
  /** Differs from `path` if the file was renamed. */
  oldPath: string;
  rows: Row[];
  added: number;
  removed: number;
}

export interface Piece {
  text: string;
  changed: boolean;
}

export function fileRows(diff: string): FileRows[] {
  return diffFiles(diff).map((file) => {
    const rows = numbered(file);
    pairReplacements(rows);
    const count = (kind: Row['kind']): number => rows.filter((row) => row.kind === kind).length;
    const renamed = rows.find(({ kind, text }) => kind === 'note' && text.startsWith(RENAMED));
    const oldPath = renamed?.text.slice(RENAMED.length) ?? file.path;
    return { path: file.path, oldPath, rows, added: count('added'), removed: count('removed') };
  });
}

/** Adds line numbers. Lines after a truncation marker get none, since they may belong to another file. */
function numbered({ lines }: DiffFile): Row[] {
  let before = 0;
  let cut = false;
  return lines.map(({ kind, number, text }) => {
    if (kind === 'note') {
      cut ||= CUT.test(text);
      before = Number(/^@@ -(\d+)/.exec(text)?.[1] ?? before);
    }
    if (kind === 'note' || cut) return { kind, text, before: null, after: null };
    return { kind, text, before: kind === 'added' ? null : before++, after: kind === 'removed' ? null : number };
  });
}

/** Pairs each run of removed lines with the added lines that follow it, in order. */
function pairReplacements(rows: Row[]): void {
  let removed: Row[] = [];
  let paired = 0;
  for (const row of rows) {
    if (row.kind === 'added') {
      const old = removed[paired++];
      if (old) [old.partner, row.partner] = [row.text, old.text];
    } else if (!row.text.startsWith('\\')) {
      if (paired > 0 || row.kind !== 'removed') [removed, paired] = [[], 0];
      if (row.kind === 'removed') removed.push(row);
    }
  }
}

/** Splits a row's text into the pieces that do and do not differ from its partner's. */
export function piecesOf({ kind, text, partner }: Row): Piece[] {
  const whole = [{ text, changed: false }];
  if (partner === undefined || Math.max(text.length, partner.length) > LONGEST_COMPARED) return whole;
  const [old, now] = kind === 'removed' ? [text.slice(1), partner.slice(1)] : [partner.slice(1), text.slice(1)];
  const changes = diffWordsWithSpace(old, now, { maxEditLength: MOST_EDITS });
  if (!changes) return whole;
  const kept = changes.reduce(
    (sum, { added, removed, value }) => sum + (added || removed ? 0 : value.trim().length),
    0,
  );
  if (kept < LEAST_KEPT * Math.min(old.trim().length, now.trim().length)) return whole;
  const own = changes.filter(({ added, removed }) => (kind === 'removed' ? !added : !removed));
  return [
    { text: text.charAt(0), changed: false },
    ...own.map(({ value, added, removed }) => ({ text: value, changed: added || removed })),
  ];
}

/** Where a comment on this row would go. Null for a row without line numbers, such as a hunk header. */
export function placeOf({ path, oldPath }: FileRows, { before, after }: Row): Place | null {
  if (after !== null) return { path, line: after };
  return before === null ? null : { path: oldPath, line: before, old: true };
}

export function nameOf({ path, line, old }: Place): string {
  return `${path}:${line}${old ? ' (removed)' : ''}`;
}
