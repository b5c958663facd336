import { plainText } from '../state/model/common/text.ts';

export interface DiffLine {
  kind: 'added' | 'removed' | 'same' | 'note';
  /** The line number in the new file, or in the old file for a removed line. */
  number: number | null;
  text: string;
}

export interface DiffFile {
  path: string;
  lines: DiffLine[];
}

/** Splits a git diff into files. Tolerates malformed input, because a long diff arrives with its middle cut out. */
export function diffFiles(diff: string): DiffFile[] {
  const files: DiffFile[] = [];
  let at: { old: number; now: number } | null = null;
  for (const raw of diff.split('\n')) {
    const line = plainText(raw.replace(/\r/g, ''));
    if (!line) continue;
    const opening = fileOpenedBy(line);
    if (opening || files.length === 0) {
      files.push({ path: opening ?? 'Change', lines: [] });
      at = null;
      if (opening) continue;
    }
    const lines = files.at(-1)?.lines ?? [];
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    if (hunk) at = { old: Number(hunk[1]), now: Number(hunk[2]) };
    if (at && line[0] === '+') lines.push({ kind: 'added', number: at.now++, text: line });
    else if (at && line[0] === '-') lines.push({ kind: 'removed', number: at.old++, text: line });
    else if (at && line[0] === ' ') {
      at.old++;
      lines.push({ kind: 'same', number: at.now++, text: line });
    } else if (!isNoise(line)) lines.push({ kind: 'note', number: null, text: line });
  }
  return files;
}

/** The path named by a `diff --git` line, or undefined for any other line. */
function fileOpenedBy(line: string): string | undefined {
  return line.startsWith('diff --git ') ? (/ "?b\/(.*?)"?$/.exec(line)?.[1] ?? line) : undefined;
}

/** True for a header line that tells the reader nothing but the file's name. */
function isNoise(header: string): boolean {
  return /^(index |--- |\+\+\+ )/.test(header);
}
