import { note, print, printJson } from './output.ts';
import { table } from './table.ts';

interface Listing<Item> {
  json: boolean | undefined;
  header?: string[];
  row(item: Item): string[];
  /** Printed instead of an empty table. */
  none: string;
}

/** Prints the result of a list command, as JSON or as a table. */
export function printListing<Item>(items: readonly Item[], { json, header, row, none }: Listing<Item>): void {
  if (json) printJson(items);
  else if (items.length === 0) note(none);
  else print(...table([...(header ? [header] : []), ...items.map(row)]));
}
