import { watchFile } from 'node:fs';
import { join } from 'node:path';
import type { JournalEntry } from '../../state/model/journal.ts';
import { JOURNAL_FILE } from '../../state/store/layout.ts';
import type { ProjectReader } from '../../state/store/reader.ts';

/** Reports what is added after the first `seen` lines, across runs and hosts, until the process ends. */
export function followJournal(
  records: ProjectReader,
  seen: number,
  onEntries: (entries: JournalEntry[]) => void,
): void {
  let position = seen;
  const catchUp = (): void => {
    const { entries } = records.journal((lines) => {
      // The last line may be half written.
      const end = lines.at(-1)?.endsWith('}') ? lines.length : lines.length - 1;
      const fresh = lines.slice(position, end);
      position = Math.max(position, end);
      return fresh;
    });
    onEntries(entries);
  };
  // By polling, which goes on working when the file is replaced or does not exist yet.
  watchFile(join(records.layout.dir, JOURNAL_FILE), { interval: 200 }, catchUp);
  catchUp();
}
