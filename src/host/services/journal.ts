import { watchFile } from 'node:fs';
import { join } from 'node:path';
import type { JournalEntry } from '../../state/model/run/journal.ts';
import { JOURNAL_FILE } from '../../state/store/layout.ts';
import type { ProjectReader } from '../../state/store/reader.ts';

/** Reports what is added after the first `seen` bytes, across runs and hosts, until the process ends. */
export function followJournal(
  records: ProjectReader,
  seen: number,
  onEntries: (entries: JournalEntry[]) => void,
): void {
  let from = seen;
  const catchUp = (): void => {
    const to = records.journalLength();
    if (to <= from) return;
    onEntries([...records.journalFromEnd({ from, to })].reverse());
    from = to;
  };
  // By polling, which goes on working when the file is replaced or does not exist yet.
  watchFile(join(records.layout.dir, JOURNAL_FILE), { interval: 200 }, catchUp);
  catchUp();
}
