import { stripVTControlCharacters } from 'node:util';

/** Aligns rows in columns. Put free text in the last column, because its display width may differ from its length. */
export function table(rows: readonly (readonly string[])[]): string[] {
  const length = (cell: string): number => stripVTControlCharacters(cell).length;
  const widths: number[] = [];
  for (const row of rows) for (const [at, cell] of row.entries()) widths[at] = Math.max(widths[at] ?? 0, length(cell));
  return rows.map((row) =>
    row
      .map((cell, at) => (at < row.length - 1 ? cell + ' '.repeat((widths[at] ?? 0) - length(cell)) : cell))
      .join('  ')
      .trimEnd(),
  );
}

export function indented(lines: readonly string[], by = '  '): string[] {
  return lines.map((line) => line && by + line);
}
