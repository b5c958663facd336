/** Parses a diff into one flat list of lines, for a cursor to move over. */
import { plainText } from '../../../state/model/common/text.ts';
import { type DiffFile, type DiffLine, diffFiles } from '../../diff-files.ts';
import { memo } from '../draw/memo.ts';

export interface Line {
  kind: DiffLine['kind'] | 'file' | 'hunk';
  /** An index into `files`. */
  file: number;
  /** The line number in the new file, or in the old file for a removed line. Null for a header, or if unknown. */
  number: number | null;
  /** The text without its leading `+`, `-` or space. */
  text: string;
}

export interface ChangedFile {
  path: string;
  /** Equal to `path` unless the file was renamed. */
  oldPath: string;
  added: number;
  removed: number;
}

export interface Diff {
  files: ChangedFile[];
  lines: Line[];
  /** The lines at which each file and each hunk starts. */
  starts: Record<Unit, number[]>;
  /** The number of digits in the highest line number. */
  digits: number;
}

export type Unit = 'file' | 'hunk';

/** The marker that replaces the middle of a diff that was too long to store. */
const CUT = /^\[… \d+ characters left out …\]$/;
const ESCAPES: Record<string, string> = { t: '\t', n: '\n' };

export const readDiff = memo((text: string): Diff => {
  const diff: Diff = { files: [], lines: [], starts: { file: [], hunk: [] }, digits: 1 };
  const open = (path: string): ChangedFile => {
    const file = { path, oldPath: path, added: 0, removed: 0 };
    diff.starts.file.push(diff.lines.length);
    diff.lines.push({ kind: 'file', file: diff.files.length, number: null, text: path });
    diff.files.push(file);
    return file;
  };
  let highest = 0;
  for (const { path, lines } of text.startsWith('+++ ') ? listedFiles(text) : diffFiles(text)) {
    let file = open(unquotePath(path));
    let numbered = true;
    for (const { kind, number, text } of lines) {
      if (kind === 'note' && CUT.test(text)) {
        // The lines after the cut could belong to any file, so they get no line numbers.
        file = open(text);
        numbered = false;
        continue;
      }
      const hunk = kind === 'note' && text.startsWith('@@');
      const renamed = kind === 'note' && /^rename from "?(.*?)"?$/.exec(text)?.[1];
      if (hunk) diff.starts.hunk.push(diff.lines.length);
      if (renamed) file.oldPath = unquotePath(renamed);
      if (kind === 'added' || kind === 'removed') file[kind]++;
      highest = Math.max(highest, number ?? 0);
      diff.lines.push({
        kind: hunk ? 'hunk' : kind,
        file: diff.files.length - 1,
        number: numbered ? number : null,
        text: (kind === 'note' ? text : text.slice(1)).replaceAll('\t', '    '),
      });
    }
  }
  return { ...diff, digits: String(highest).length };
});

/** The first changed line of the file or hunk that starts at `start`, or `start` if it has none. */
export function firstChange({ lines }: Diff, start: number): number {
  for (let index = start; index < lines.length && lines[index]?.file === lines[start]?.file; index++)
    if (lines[index]?.kind === 'added' || lines[index]?.kind === 'removed') return index;
  return start;
}

/**
 * Parses a tool's source, which lists whole files, each after `+++ name`. `diffFiles` would take some lines for
 * headers.
 */
function listedFiles(listing: string): DiffFile[] {
  const files: DiffFile[] = [];
  for (const text of plainText(listing).trimEnd().split('\n')) {
    const lines = files.at(-1)?.lines;
    if (!lines || text.startsWith('+++ ')) files.push({ path: text.slice(4), lines: [] });
    else lines.push({ kind: 'added', number: lines.length + 1, text: `+${text}` });
  }
  return files;
}

/** Decodes a path that git quoted as a C string, with unusual bytes in octal. */
function unquotePath(path: string): string {
  return path.replace(/((?:\\[0-7]{3})+)|\\(.)/g, (_, octal: string | undefined, letter: string) => {
    const bytes = octal?.match(/\d{3}/g)?.map((digits) => Number.parseInt(digits, 8));
    return bytes ? Buffer.from(bytes).toString() : (ESCAPES[letter] ?? letter);
  });
}
