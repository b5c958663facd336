/** Converts a predecessor's config key by key, so that one invalid value does not lose the others. */
import * as z from 'zod';
import { invalid } from '../../model/common/errors.ts';
import { isRecord } from '../../model/common/values.ts';
import { canonicalName, configSchema, isBackend } from '../../model/config/config.ts';
import { Redactor } from '../../model/config/redact.ts';
import { conform } from '../../model/formats/conform.ts';
import { readTitled } from '../../model/formats/document.ts';

export interface Setting {
  /** Such as `hooks.post_task`. */
  key: string;
  value: unknown;
}

/** A config file's values by dotted key. Both predecessors treat zero and empty as unset. */
export function readSettings(text: string, source: string): Map<string, unknown> {
  const { value, where } = readTitled(text, source);
  if (value !== null && !isRecord(value)) throw invalid(`${where([])}: expected "key: value" lines.`);
  const leaves = (each: unknown, path: string[]): [string, unknown][] => {
    if (isRecord(each))
      return Object.entries(each).flatMap(([key, inner]) => leaves(inner, [...path, key.toLowerCase()]));
    const unset = each === null || /^(0s?|0\.0+)?$/.test(String(each));
    return unset ? [] : [[path.join('.'), each]];
  };
  return new Map(leaves(value, []));
}

/** Includes webhook URLs, which act as passwords. */
const SECRET_KEY = /(key|token|secret|password|webhook)$|^webhook\.(url|headers)|\.headers\./;
const SECRET_VALUE =
  /:\/\/[^/\s]*:[^/\s]*@|[?&](api[-_]?)?(key|token|secret)=[^$]|\bbearer +[\w.-]{8}|(KEY|TOKEN|SECRET|PASSWORD)=["']?[\w./+-]{8}|hooks\.slack\.com\/|\/api\/webhooks\//i;

export function secretsAmong(values: Map<string, unknown>): string[] {
  return [...values].flatMap(([key, value]) => (isSecret(key, value) ? String(value) : []));
}

function isSecret(key: string, value: unknown): boolean {
  return SECRET_KEY.test(key) && (typeof value === 'string' || typeof value === 'number');
}

/** Maps an old setting to new ones. An empty list drops it silently, and undefined keeps it unchanged. */
export type Translate = (key: string, value: unknown) => Setting[] | undefined;

export interface Carried {
  settings: Setting[];
  /** The keys that were held back because `config.yaml` is meant to be committed. */
  secret: string[];
  /** The keys that cloop does not have, or whose value it does not accept. */
  unused: string[];
}

export function carryOver(values: Map<string, unknown>, translate: Translate): Carried {
  const redactor = new Redactor();
  redactor.learn(secretsAmong(values));
  const carried: Carried = { settings: [], secret: [], unused: [] };
  for (const [key, value] of values) {
    const text = JSON.stringify(value);
    // Do not scan goals and prompts by pattern: their prose may mention bearer tokens.
    const shaped = !/^(goal|objective)$|prompt$/.test(key) && SECRET_VALUE.test(text);
    if (isSecret(key, value) || shaped || redactor.text(text) !== text) {
      carried.secret.push(key);
      continue;
    }
    const wanted = translate(key, value) ?? [{ key, value }];
    const fitting = wanted.flatMap(fit);
    carried.settings.push(...fitting);
    if (fitting.length < wanted.length && value !== false) carried.unused.push(key);
  }
  return carried;
}

/** Validates a setting against cloop's config schema. Returns an empty list if it is not accepted. */
function fit({ key, value }: Setting): Setting[] {
  if (key === 'provider' || key.endsWith('.backend')) {
    // Neither predecessor has profiles, so any other name is a backend that cloop lacks.
    value = canonicalName(String(value));
    if (!isBackend(String(value))) return [];
  }
  const path = key.split('.');
  const at = (root: unknown): unknown => path.reduce((each, name) => (isRecord(each) ? each[name] : undefined), root);
  const alone = path.reduceRight((inner, name) => ({ [name]: inner }), value);
  const conformed = conform({ value: alone, where: () => key }, configSchema);
  const parsed = z.safeParse(configSchema, conformed);
  const known = at(parsed.data) !== undefined;
  return parsed.success && known ? [{ key, value: at(conformed) }] : [];
}

export function describeCarried({ secret, unused }: Carried): string[] {
  const variables = secret.flatMap((key) => /^(anthropic|openai)\.api_key$/.exec(key)?.[1] ?? []);
  const names = variables.map((name) => `${name.toUpperCase()}_API_KEY`).join(' and ');
  const fix = names ? ` Set ${names} in your environment.` : '';
  return [
    secret.length > 0 && `Secrets stay out of config.yaml, which is meant to be committed: ${secret.join(', ')}.${fix}`,
    unused.length > 0 && `Settings that have no use here were left out: ${unused.join(', ')}.`,
  ].filter((line) => line !== false);
}
