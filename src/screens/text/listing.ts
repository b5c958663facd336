import { note, print, printJson } from './output.ts';
import { table } from './table.ts';

interface Listing<Item> {
  json: boolean | undefined;
  header?: string[];
  row(item: Item): string[];
  /** What is said instead of an empty table. */
  none: string;
}

/** What every command that lists things prints. */
export function printListing<Item>(items: readonly Item[], { json, header, row, none }: Listing<Item>): void {
  if (json) printJson(items);
  else if (items.length === 0) note(none);
  else print(...table([...(header ? [header] : []), ...items.map(row)]));
}
