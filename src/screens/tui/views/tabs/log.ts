import type { JournalEntry } from '../../../../state/model/run/journal.ts';
import { narrate } from '../../../../state/model/views/narrate.ts';
import { timeOfDay } from '../../../words.ts';
import { memo } from '../../draw/memo.ts';
import { hanging, seg } from '../../draw/row.ts';
import { STYLE } from '../../draw/style.ts';
import { TONES } from '../badges.ts';
import { note, type TabView } from './tab.ts';

const rowsOf = memo((journal: readonly JournalEntry[], width: number) =>
  journal.flatMap((entry) => {
    const { text, tone } = narrate(entry);
    return hanging([seg(`${timeOfDay(entry.time)}  `, STYLE.muted)], text, width, TONES[tone]);
  }),
);

export const log: TabView = {
  page({ journal, keymap }, { width }) {
    if (journal.length === 0)
      return note(`Nothing has happened yet. Press ${keymap.label('run.toggle')} to start.`, width);
    const body = rowsOf(journal, width);
    return { body, anchor: body.length };
  },
};
