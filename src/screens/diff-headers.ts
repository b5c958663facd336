/** The lines of a git diff that come before a file's hunks. */

/** The file that a `diff --git` line opens. Undefined for any other line. */
export function fileOpenedBy(line: string): string | undefined {
  return line.startsWith('diff --git ') ? (/ "?b\/(.*?)"?$/.exec(line)?.[1] ?? line) : undefined;
}

/** It says nothing beyond the file's name. */
export function isNoise(header: string): boolean {
  return /^(index |--- |\+\+\+ )/.test(header);
}
