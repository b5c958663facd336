/** What the user of one checkout wrote, ran with or confirmed. Kept under `CLOOP_HOME`, where no clone can bring it. */
import { join } from 'node:path';
import * as z from 'zod';
import { readText, writeWhole } from './disk.ts';
import { type Layout, settingsOwner } from './layout.ts';
import { parseStored, toJson } from './stored.ts';

const FORMAT = 1;
const fileSchema = z.object({
  format: z.literal(FORMAT),
  /** Config values by dotted key. Only a file without `digests` has any. */
  values: z.record(z.string(), z.unknown()),
  digests: z.array(z.string()).optional(),
  /** Items once seen to have come with the repository. They stay marked, whatever git says later. */
  foreign: z.array(z.string()).optional(),
  /** `.cloop/` was created or confirmed on this machine. This decides where git cannot tell where a file came from. */
  own_folder: z.boolean().optional(),
});
export type Confirmed = Omit<z.infer<typeof fileSchema>, 'format'>;

const pathOf = (layout: Layout): string => join(settingsOwner(layout).privateDir, 'confirmed.json');

/** A damaged file confirms nothing. */
export function loadConfirmed(layout: Layout): Confirmed {
  const text = readText(pathOf(layout));
  if (text === null) return { values: {} };
  return parseStored(text, fileSchema, FORMAT, pathOf(layout)) ?? { values: {}, digests: [] };
}

/** Not durable: if a crash loses it, the user is only asked again. */
export function saveConfirmed(layout: Layout, changes: Omit<Confirmed, 'values'>): void {
  const confirmed = { format: FORMAT, ...loadConfirmed(layout), values: {}, ...changes };
  writeWhole(pathOf(layout), toJson(confirmed), { durable: false, mode: 0o600 });
}
