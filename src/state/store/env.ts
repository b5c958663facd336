import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { validate } from '../model/common/values.ts';
import { readDocument } from '../model/formats/document.ts';
import { readText, writeWhole } from './disk.ts';
import { ENV_FILE, GITIGNORE, type Layout, settingsOwner } from './layout.ts';
import { editYaml } from './yaml-edit.ts';

const name = z.string().regex(/^[A-Za-z_]\w*$/, 'expected the name of an environment variable');
const value = z.string('expected a value on one line');

const mapSchema = z.record(name, value, 'expected "NAME: value" lines');

/** Go cloop's form, in which a secret's value is `enc:` and base64. */
const listSchema = z
  .array(z.object({ key: name, value }))
  .transform((entries) =>
    Object.fromEntries(
      entries.map((each) => [
        each.key,
        each.value.replace(/^enc:(.*)$/s, (_, data) => Buffer.from(data, 'base64').toString()),
      ]),
    ),
  );

/** The project's secrets, for workers and checks. */
export function loadEnv(layout: Layout): Record<string, string> {
  const path = join(settingsOwner(layout).dir, ENV_FILE);
  const document = readDocument(readText(path) ?? '', path, 'text');
  return validate(Array.isArray(document.value) ? listSchema : mapSchema, document.value || {}, document);
}

/** Null removes a variable. Go cloop's list becomes a map. */
export function writeEnv(layout: Layout, changes: Record<string, string | null>): void {
  const path = join(settingsOwner(layout).dir, ENV_FILE);
  const [present, text] = [loadEnv(layout), readText(path) ?? ''];
  const listed = Array.isArray(readDocument(text, path, 'text').value);
  const edits = Object.entries({ ...(listed && present), ...changes }).map(([name, value]) => ({
    path: [name],
    value,
  }));
  // With no project here yet, nothing else hides the file from git.
  const ignore = join(settingsOwner(layout).dir, '.gitignore');
  if (!existsSync(ignore)) writeWhole(ignore, GITIGNORE, { durable: false });
  writeWhole(path, editYaml(listed ? '' : text, edits), { durable: true, mode: 0o600 });
}
