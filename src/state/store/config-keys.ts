/** The keys of the config by their dotted names, and their values as they are typed on a command line. */
import * as z from 'zod';
import { invalid } from '../model/common/errors.ts';
import { bare, describeIssue, isRecord, nearest } from '../model/common/values.ts';
import { configSchema } from '../model/config/config.ts';
import { conform } from '../model/formats/conform.ts';
import { readDocument } from '../model/formats/document.ts';

type Schema = z.core.$ZodType;

export interface ConfigKey {
  name: string;
  path: string[];
  schema: Schema;
  /** The index of a user-chosen name in the path, such as a model's under `prices`. Its spelling is kept. */
  ownName?: number;
}

/** Ignores letter case. For an unknown key, it throws and suggests the nearest one. */
export function findKey(name: string): ConfigKey {
  let key: Omit<ConfigKey, 'name'> = { path: [], schema: configSchema };
  for (let rest = name.split('.'); rest.length > 0; ) {
    const schema = unwrapped(key.schema);
    if (schema instanceof z.ZodRecord) {
      // Such a name may have dots of its own.
      const field = rest.findIndex((word, index) => index > 0 && fieldOf(schema.valueType, word));
      const own = rest.splice(0, field < 0 ? rest.length : field).join('.');
      if (own === '') throw unknownKey(name);
      key = { path: [...key.path, own], schema: schema.valueType, ownName: key.path.length };
    } else {
      const field = fieldOf(schema, rest[0] ?? '');
      if (!field) throw unknownKey(name);
      key = { ...key, path: [...key.path, field[0]], schema: field[1] };
      rest = rest.slice(1);
    }
  }
  return { ...key, name: key.path.join('.') };
}

/** The paths of the values under a key: every one that the schema names, and those of the user's own in `value`. */
export function leavesOf({ path, schema }: Pick<ConfigKey, 'path' | 'schema'>, value?: unknown): string[][] {
  const inner = unwrapped(schema);
  const values = isRecord(value) ? value : {};
  const children: [string, Schema][] =
    inner instanceof z.ZodRecord ? Object.keys(values).map((name) => [name, inner.valueType]) : fieldsOf(inner);
  if (children.length === 0) return [path];
  return children.flatMap(([name, child]) => leavesOf({ path: [...path, name], schema: child }, values[name]));
}

export function valueAt(values: unknown, path: readonly string[]): unknown {
  return path.reduce((each, name) => (isRecord(each) && Object.hasOwn(each, name) ? each[name] : undefined), values);
}

/** Such as `[ -f README ]`, which YAML would take for a list of one broken command. */
const SHELL_TEST = /^\s*\[\[?\s+(?!"[^"]*"\s*])[^,]*\s]]?\s*$/;

/** The first interpretation of the words that is valid for the key. Throws if there is none. */
export function readValue({ name, schema }: ConfigKey, words: readonly string[]): unknown {
  const [word = ''] = words;
  const inner = unwrapped(schema);
  const isList =
    inner instanceof z.ZodArray || (inner instanceof z.ZodPipe && unwrapped(inner.out) instanceof z.ZodArray);
  const spelledOut = /^\s*[[{]/.test(word) && !SHELL_TEST.test(word) ? [asYaml(word)] : [];
  const readings =
    words.length > 1 ? [words] : isList ? [spelledOut[0] ?? asList(word)] : [...spelledOut, word, asYaml(word)];
  const tries = readings
    .filter((value) => value !== null)
    .map((value) => conform({ value, where: () => name }, schema))
    .map((value) => ({ value, issue: z.safeParse(schema, value).error?.issues[0] }));
  const fitting = tries.find(({ issue }) => !issue);
  if (fitting) return fitting.value;
  const cause = tries[0]?.issue ? describeIssue(tries[0].issue) : 'expected a value';
  const hint = words.length > 1 && !isList ? ' Put a value that has spaces in quotes.' : '';
  throw invalid(`${name} cannot take that value (${cause}).${hint} Nothing was changed.`);
}

/** Only plain names and paths are split at commas, since a command or a glob may have commas of its own. */
function asList(word: string): string[] {
  if (word === '') return [];
  return /^[\w.][\w./-]*(, ?[\w.][\w./-]*)+$/.test(word) ? word.split(/, ?/) : [word];
}

function asYaml(word: string): unknown {
  try {
    return readDocument(word, 'the value').value;
  } catch {
    return null;
  }
}

function unwrapped(schema: Schema): Schema {
  const wraps = schema instanceof z.ZodOptional || schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault;
  return wraps ? unwrapped(schema.unwrap()) : schema;
}

function fieldsOf(schema: Schema): [string, Schema][] {
  const inner = unwrapped(schema);
  return inner instanceof z.ZodObject ? Object.entries(inner.shape) : [];
}

function fieldOf(schema: Schema, word: string): [string, Schema] | undefined {
  return fieldsOf(schema).find(([name]) => bare(name) === bare(word));
}

function unknownKey(name: string): Error {
  const api = /^(anthropic|openai|ollama)\.apikey$/.exec(bare(name))?.[1];
  if (api) return invalid(`An API key does not belong in the config. Store it with: cloop login ${api}`);
  const names = leavesOf({ path: [], schema: configSchema }).map((path) => path.join('.'));
  return invalid(`There is no setting "${name}". Did you mean "${nearest(name, names).word}"? See: cloop config list`);
}
