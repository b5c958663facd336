/** The settings of one checkout that its user wrote or has confirmed. Kept under `CLOOP_HOME`, where no clone can bring them. */
import { join } from 'node:path';
import * as z from 'zod';
import { readText, writeWhole } from './disk.ts';
import type { Layout } from './layout.ts';
import { parseStored, toJson } from './stored.ts';

const FORMAT = 1;
const fileSchema = z.object({ format: z.literal(FORMAT), values: z.record(z.string(), z.unknown()) });

const pathOf = ({ privateDir }: Layout): string => join(privateDir, 'confirmed.json');

/** By dotted key. A damaged file confirms nothing. */
export function loadConfirmed(layout: Layout): Record<string, unknown> {
  return parseStored(readText(pathOf(layout)) ?? '', fileSchema, FORMAT, pathOf(layout))?.values ?? {};
}

export function saveConfirmed(layout: Layout, values: Record<string, unknown>): void {
  writeWhole(pathOf(layout), toJson({ format: FORMAT, values }), { durable: true, mode: 0o600 });
}
