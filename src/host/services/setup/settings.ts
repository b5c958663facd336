/** Reading and changing the config key by key. */

import { invalid } from '../../../state/model/common/errors.ts';
import { isRecord } from '../../../state/model/common/values.ts';
import { configSchema } from '../../../state/model/config/config.ts';
import { REDACTED, type Redactor } from '../../../state/model/config/redact.ts';
import { readTitled } from '../../../state/model/formats/document.ts';
import {
  configOf,
  configPath,
  type Layer,
  loadLayers,
  type Scope,
  sourceOf,
  warningsOf,
} from '../../../state/store/config.ts';
import { findKey, leavesOf, readValue, valueAt } from '../../../state/store/config-keys.ts';
import { readText } from '../../../state/store/disk.ts';
import { loadEnv } from '../../../state/store/env.ts';
import type { Layout } from '../../../state/store/layout.ts';
import { editConfig } from './edit.ts';
import { redactorFor } from './keys.ts';

export { configPath, loadEnv };

const SECRET_KEY = /(secret|token|password|webhook)$|^notify\.headers\.|^profiles\..+\.env\..*key$/i;
/** Such as `${HOOK}` or `Bearer ${TOKEN}`, which names a secret and does not hold it. */
const REFERENCE = /^(\w+ )?\$(\w+|\{\w+\})$/;

export interface Setting {
  key: string;
  /** Null if it is unset and has no default. */
  value: unknown;
  layer: Layer['name'] | 'default';
  /** The file or environment variable that sets it. */
  source: string | null;
}

/** All settings, or those at or under a key, with secrets hidden. The global scope sees no other layer. */
export function readSettings(layout: Layout, scope: Scope, name?: string): { settings: Setting[]; warnings: string[] } {
  const key = name === undefined ? { path: [], schema: configSchema } : findKey(name);
  const layers = loadLayers(layout, scope);
  const config = configOf(layers);
  const redactor = redactorFor(layout.home);
  const settings = leavesOf(key, valueAt(config, key.path)).map((path): Setting => {
    const [key, layer] = [path.join('.'), sourceOf(layers, path)];
    const value = hidden(key, valueAt(config, path) ?? null, redactor);
    return { key, value, layer: layer?.name ?? 'default', source: layer?.source ?? null };
  });
  return { settings, warnings: warningsOf(layers) };
}

/** The `file:line` of the first of these keys that is set in a file. */
export function placeOf(layout: Layout, paths: string[][]): string | undefined {
  const files = loadLayers(layout).filter(({ name }) => name !== 'environment');
  for (const path of paths) {
    const file = sourceOf(files, path)?.source;
    if (file) return readTitled(readText(file) ?? '', file).where(path);
  }
  return undefined;
}

/** Returns the key in its canonical spelling. */
export async function setSetting(layout: Layout, scope: Scope, name: string, words: string[]): Promise<string> {
  const key = findKey(name);
  const value = readValue(key, words);
  // A section is set field by field, so that its other fields stay.
  const values = isRecord(value) && Object.keys(value).length > 0 ? fieldsOf(key.name, value) : { [key.name]: value };
  if (scope === 'project') refuseSecrets(layout, values);
  await editConfig(layout, scope, values);
  return key.name;
}

export async function unsetSetting(layout: Layout, scope: Scope, name: string): Promise<string> {
  const key = findKey(name);
  await editConfig(layout, scope, { [key.name]: null });
  return key.name;
}

export function refuseSecrets(layout: Layout, values: Record<string, unknown>): void {
  const redactor = redactorFor(layout.home);
  for (const [key, value] of Object.entries(values)) {
    if (value === null || JSON.stringify(hidden(key, value, redactor)) === JSON.stringify(value)) continue;
    throw invalid(
      `${key} would put a secret in .cloop/config.yaml, which is meant to be committed. Use --global, or: cloop env set`,
    );
  }
}

function fieldsOf(name: string, value: unknown): Record<string, unknown> {
  if (!isRecord(value)) return { [findKey(name).name]: value };
  return Object.assign({}, ...Object.entries(value).map(([field, each]) => fieldsOf(`${name}.${field}`, each)));
}

function hidden(key: string, value: unknown, redactor: Redactor): unknown {
  if (typeof value !== 'string') return redactor.data(value);
  if (value && SECRET_KEY.test(key) && !REFERENCE.test(value)) return REDACTED;
  return redactor.text(value).replace(/(:\/\/[^/\s:]*:)[^/\s]+@/, `$1${REDACTED}@`);
}
