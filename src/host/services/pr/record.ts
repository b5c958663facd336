import { join } from 'node:path';
import * as z from 'zod';
import { readText, writeWhole } from '../../../state/store/disk.ts';
import type { Layout } from '../../../state/store/layout.ts';
import { parseStored, toJson } from '../../../state/store/stored.ts';

const RECORD_FORMAT = 1;

const recordSchema = z.object({
  format: z.literal(RECORD_FORMAT),
  /** The last push that the user agreed to, and the id of the project whose goal it was for. */
  pushed: z.object({ project: z.string(), remote: z.string(), branch: z.string() }).nullable(),
  /** URLs of the review comments already imported, so that a task the user removed is not imported again. */
  imported: z.array(z.string()),
});
export type PullRecord = z.infer<typeof recordSchema>;

const fileOf = (layout: Layout): string => join(layout.privateDir, 'pull-request.json');

/** A missing record is harmless: the branch gets the same name again, and the user confirms the push once more. */
export function readRecord(layout: Layout): PullRecord {
  const stored = parseStored(readText(fileOf(layout)) ?? '', recordSchema, RECORD_FORMAT, fileOf(layout));
  return stored ?? { format: RECORD_FORMAT, pushed: null, imported: [] };
}

export function updateRecord(layout: Layout, fields: Partial<Omit<PullRecord, 'format'>>): void {
  writeWhole(fileOf(layout), toJson({ ...readRecord(layout), ...fields }), { durable: true });
}
