/** The path named by a `diff --git` line, or undefined for any other line. */
export function fileOpenedBy(line: string): string | undefined {
  return line.startsWith('diff --git ') ? (/ "?b\/(.*?)"?$/.exec(line)?.[1] ?? line) : undefined;
}

/** True for a header line that tells the reader nothing but the file's name. */
export function isNoise(header: string): boolean {
  return /^(index |--- |\+\+\+ )/.test(header);
}
