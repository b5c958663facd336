/** The API keys that `cloop login` has stored, or where it put them. Only the user can read the file. */
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { failed } from '../model/common/errors.ts';
import { readText, writeWhole } from './disk.ts';
import { parseStored, toJson } from './stored.ts';

const FORMAT = 1;

const entrySchema = z.discriminatedUnion('in', [
  z.object({ in: z.literal('file'), key: z.string().min(1) }),
  z.object({ in: z.literal('keychain'), account: z.string().regex(/^[\w-]+$/) }),
]);
export type Credential = z.infer<typeof entrySchema>;

const fileSchema = z.object({ format: z.literal(FORMAT), keys: z.record(z.string(), entrySchema) });

export function credentialsPath(home: string): string {
  return join(home, 'credentials.json');
}

export function loadCredentials(home: string): Record<string, Credential> {
  const path = credentialsPath(home);
  const text = readText(path);
  if (text === null) return {};
  const stored = parseStored(text, fileSchema, FORMAT, path);
  if (!stored) throw failed(`${path} is damaged. Move it away, then store your keys again with: cloop login`);
  return stored.keys;
}

/** Null removes the entry. */
export function saveCredential(home: string, backend: string, entry: Credential | null): void {
  const keys = { ...loadCredentials(home), [backend]: entry ?? undefined };
  mkdirSync(home, { recursive: true, mode: 0o700 });
  writeWhole(credentialsPath(home), toJson({ format: FORMAT, keys }), { durable: true, mode: 0o600 });
}
