import { oneLine } from '../../../state/model/common/text.ts';
import type { ProjectEntry } from '../../../state/model/views/project-entry.ts';

const LONGEST_NAME = 22;

/** A line for each project, in columns: its name, its status, its tasks done and its goal. */
export function projectLabels(entries: ProjectEntry[]): string[] {
  const rows = entries.map(({ name, status, done, total }) => [
    oneLine(name, LONGEST_NAME),
    status === 'initialized' ? 'new' : status,
    `${done}/${total}`,
  ]);
  const widest = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  return rows.map((row, index) =>
    [...row.map((cell, column) => cell.padEnd(widest(column))), oneLine(entries[index]?.goal ?? '')].join('  '),
  );
}
