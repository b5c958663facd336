import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { JournalEntry } from '../../../state/model/run/journal.ts';
import { timeOfDay } from '../../words.ts';
import { useApp } from '../app-context.ts';
import { narration } from '../looks.ts';
import { Empty } from './parts.tsx';

export function Log(): VNode {
  const { journal } = useApp();
  const [filter, setFilter] = useState('');
  return (
    <section class="card">
      <header>
        <h2>Log</h2>
        <input
          type="search"
          aria-label="Filter"
          placeholder="Filter"
          onInput={({ currentTarget }) => setFilter(currentTarget.value)}
        />
      </header>
      <Entries entries={journal} filter={filter} />
    </section>
  );
}

/** Newest first. */
export function Entries({ entries, filter = '' }: { entries: JournalEntry[]; filter?: string }): VNode {
  const rows = entries.flatMap((entry, index) => {
    const told = narration(entry);
    if (!told?.text.toLowerCase().includes(filter.toLowerCase())) return [];
    return (
      <li key={index}>
        <time dateTime={entry.time} title={new Date(entry.time).toLocaleString()}>
          {timeOfDay(entry.time)}
        </time>
        <span class={told.tone}>{told.text}</span>
      </li>
    );
  });
  if (rows.length === 0) return <Empty>{filter ? 'No entry holds that.' : 'Nothing has happened yet.'}</Empty>;
  return <ol class="entries">{rows.reverse()}</ol>;
}
