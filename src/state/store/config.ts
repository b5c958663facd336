import { join } from 'node:path';
import * as z from 'zod';
import { CloopError, invalid } from '../model/common/errors.ts';
import { bare, isRecord, type KeyPath, type Located, nearest, pathName, validate } from '../model/common/values.ts';
import { BACKENDS, CONFIG_FORMAT, type Config, canonicalName, configSchema } from '../model/config/config.ts';
import { conform } from '../model/formats/conform.ts';
import { readTitled, withoutTitle } from '../model/formats/document.ts';
import { findKey, valueAt } from './config-keys.ts';
import { readText, writeWhole } from './disk.ts';
import { CONFIG_FILE, type Layout, settingsOwner } from './layout.ts';
import { refuseNewer } from './stored.ts';
import { editYaml, type SameKey } from './yaml-edit.ts';

type Values = Record<string, unknown>;

/** Compiling a validator costs more than a few uses of it save. */
const ONCE = { jitless: true };

const FROM_ENVIRONMENT: [variable: string, path: string[]][] = [
  ['CLOOP_PROVIDER', ['provider']],
  ['CLOOP_MODEL', ['model']],
  ['CLOOP_MAX_ITERATIONS', ['loop', 'max_iterations']],
  ['ANTHROPIC_BASE_URL', ['anthropic', 'base_url']],
  ['CLOOP_ANTHROPIC_BASE_URL', ['anthropic', 'base_url']],
  ['OPENAI_BASE_URL', ['openai', 'base_url']],
  ['CLOOP_OPENAI_BASE_URL', ['openai', 'base_url']],
  ['OLLAMA_BASE_URL', ['ollama', 'base_url']],
  ['CLOOP_OLLAMA_BASE_URL', ['ollama', 'base_url']],
];

const STARTER = `# cloop's settings for this project. Safe to commit: keys belong in the environment.
format: ${CONFIG_FORMAT}

# provider: claudecode        # supervisor and worker; see docs/configuration.md for every key
# verify:
#   commands: ["npm test"]    # the project's checks; detected when unset
`;

const STARTERS: Record<Scope, string> = {
  project: STARTER,
  global: `# cloop's settings for all your projects. A project's own file wins, key by key.\nformat: ${CONFIG_FORMAT}\n`,
};

export type Scope = 'global' | 'project';

export interface Layer {
  name: Scope | 'environment' | 'flags';
  /** The file or variable. */
  source: string;
  values: Values;
  warnings: string[];
  where: Located['where'];
}

/** The global file, the project's file, the environment and `flags`. Later wins, key by key. */
export function loadConfig(layout: Layout, flags: Values = {}): { config: Config; warnings: string[] } {
  const layers = withKnownAgents([...loadLayers(layout), flagsLayer(flags)]);
  return { config: configOf(layers), warnings: warningsOf(layers) };
}

/** For work that a broken config should not stand in the way of. */
export function configOrDefaults(layout: Layout): Config {
  try {
    return loadConfig(layout).config;
  } catch (error) {
    if (error instanceof CloopError) return configOf([]);
    throw error;
  }
}

/** The layers, lowest priority first. The global scope has only its own file. */
export function loadLayers(layout: Layout, scope: Scope = 'project'): Layer[] {
  const inFile = (name: Scope): Layer[] => {
    const text = readText(configPath(layout, name));
    return text === null ? [] : [fileLayer(name, configPath(layout, name), text)];
  };
  if (scope === 'global') return withKnownAgents(inFile('global'));
  return withKnownAgents([
    ...inFile('global'),
    ...(layout.dir === layout.home ? [] : inFile('project')),
    ...environmentLayers(process.env),
  ]);
}

/** One layer may name a profile that another defines. Throws for a name that none does. */
function withKnownAgents(layers: Layer[]): Layer[] {
  const entries = (value: unknown): [string, unknown][] =>
    Object.entries(typeof value === 'object' ? (value ?? {}) : {});
  const known = [...BACKENDS, ...layers.flatMap(({ values }) => entries(values.profiles).map(([name]) => name))];
  for (const { values, where } of layers) {
    const within = (path: string[], ...field: string[]): [KeyPath, unknown][] =>
      entries(valueAt(values, path)).map(([key, each]) => [
        [...path, /^\d+$/.test(key) ? Number(key) : key, ...field],
        valueAt(each, field),
      ]);
    const named: [KeyPath, unknown][] = [
      ...[['provider'], ['supervisor', 'backend'], ['worker', 'backend'], ['judge', 'backend']].map(
        (path): [KeyPath, unknown] => [path, valueAt(values, path)],
      ),
      ...within(['router', 'routes']),
      ...within(['router', 'fallback']),
      ...within(['verify', 'judges'], 'backend'),
    ];
    const [path] = named.find(([, name]) => typeof name === 'string' && !known.includes(canonicalName(name))) ?? [];
    if (path)
      throw invalid(
        `${where(path)}: ${pathName(path)}: expected one of ${known.join(', ')}. Correct it and try again.`,
      );
  }
  return layers;
}

export function flagsLayer(flags: Values): Layer {
  return layerOf('flags', 'a flag', { value: flags, where: () => 'A flag' });
}

export function configOf(layers: readonly Layer[]): Config {
  return configSchema.parse(
    layers.reduce<Values>((merged, { values }) => merge(merged, values), {}),
    ONCE,
  );
}

export function warningsOf(layers: readonly Layer[]): string[] {
  return layers.flatMap(({ warnings }) => warnings);
}

/** The layer that decides a key. Undefined if its default does. */
export function sourceOf(layers: readonly Layer[], path: readonly string[]): Layer | undefined {
  return layers.findLast(({ values }) => valueAt(values, path) !== undefined);
}

export function configPath(layout: Layout, scope: Scope): string {
  return join(scope === 'global' ? layout.home : settingsOwner(layout).dir, CONFIG_FILE);
}

/** Sets keys, such as `loop.max_iterations`, keeping the file's comments. Null removes one. A missing file is made. */
export function writeConfig(layout: Layout, values: Values, scope: Scope = 'project'): void {
  const path = configPath(layout, scope);
  const text = readText(path);
  if (text !== null && Object.values(values).every((value) => value === undefined)) return;
  const mode = text === null && scope === 'global' ? 0o600 : undefined;
  writeWhole(path, edited(layout, values, scope), { durable: true, mode });
}

/** The layer as it would be after `writeConfig`. */
export function layerAfter(layout: Layout, values: Values, scope: Scope): Layer {
  return fileLayer(scope, configPath(layout, scope), edited(layout, values, scope));
}

/** The file's text after the edit. Only the result is validated, so that a wrong value in the file can be corrected. */
function edited(layout: Layout, values: Values, scope: Scope): string {
  const path = configPath(layout, scope);
  const text = readText(path) ?? STARTERS[scope];
  const before = readFile(text, path);
  if (!isRecord(before.value)) validated(before);
  const next = Object.entries(values).reduce((body, [name, value]) => {
    if (value === undefined) return body;
    const { path, ownName } = findKey(name);
    const same: SameKey = (written, upTo) =>
      upTo.length - 1 === ownName ? written === upTo.at(-1) : bare(written) === bare(upTo.at(-1) ?? '');
    return editYaml(body, [{ path, value }], same);
  }, withoutTitle(text).body);
  const below = scope === 'project' && layout.dir !== layout.home ? loadLayers(layout, 'global') : [];
  withKnownAgents([...below, layerOf(scope, path, readFile(next, path))]);
  return next;
}

/** A file is read each time that it is needed, but the same text is not parsed again. */
const parsedFiles = new Map<Scope, { text: string; layer: Layer }>();

function fileLayer(name: Scope, path: string, text: string): Layer {
  const last = parsedFiles.get(name);
  const layer =
    last?.text === text && last.layer.source === path ? last.layer : layerOf(name, path, readFile(text, path));
  parsedFiles.set(name, { text, layer });
  return layer;
}

function readFile(text: string, path: string): Located {
  const located = readTitled(text, path);
  const value = conform(located, configSchema);
  refuseNewer(value, CONFIG_FORMAT, path);
  return { ...located, value };
}

function layerOf(name: Layer['name'], source: string, located: Located): Layer {
  const values = validated(located);
  return {
    name,
    source,
    values,
    where: located.where,
    warnings: [...(located.warnings ?? []), ...unknownKeys(values, configSchema, [], located)],
  };
}

export function environmentValues(): Values {
  return environmentLayers(process.env).reduce<Values>((all, layer) => merge(all, layer.values), {});
}

function environmentLayers(env: NodeJS.ProcessEnv): Layer[] {
  return FROM_ENVIRONMENT.filter(([variable]) => env[variable]).map(([variable, path]) =>
    layerOf('environment', variable, {
      value: path.reduceRight<unknown>((value, key) => ({ [key]: value }), env[variable]),
      where: () => `The environment variable ${variable}`,
    }),
  );
}

function validated({ value, where }: Located): Values {
  if (value === null || value === undefined) return {};
  if (!isRecord(value)) throw invalid(`${where([])}: expected "key: value" lines, such as "provider: claudecode".`);
  const values = merge({}, withoutAliases(value));
  if (Object.keys(values).length > 0) validate(configSchema, values, { where });
  return values;
}

/** goloop calls the goal `objective`. */
function withoutAliases({ objective, ...values }: Values): Values {
  return objective === undefined ? values : { goal: objective, ...values };
}

/** A key with no value counts as unset. */
function merge(under: Values, over: Values): Values {
  const merged = new Map(Object.entries(under));
  for (const [key, value] of Object.entries(over)) {
    const below = merged.get(key);
    if (value !== null) merged.set(key, isRecord(value) ? merge(isRecord(below) ? below : {}, value) : value);
  }
  return Object.fromEntries(merged);
}

function unknownKeys(values: unknown, schema: z.core.$ZodType, path: KeyPath, layer: Located): string[] {
  const inner = schema instanceof z.ZodPrefault || schema instanceof z.ZodDefault ? schema.unwrap() : schema;
  if (inner instanceof z.ZodRecord && isRecord(values))
    return Object.entries(values).flatMap(([key, value]) => unknownKeys(value, inner.valueType, [...path, key], layer));
  if (!(inner instanceof z.ZodObject) || !isRecord(values)) return [];
  const known = new Map<string, z.core.$ZodType>(Object.entries(inner.shape));
  return Object.entries(values).flatMap(([key, value]) => {
    const child = known.get(key);
    if (child) return unknownKeys(value, child, [...path, key], layer);
    const guess = pathName([...path, nearest(key, [...known.keys()]).word]);
    return `${layer.where([...path, key])}: unknown key "${pathName([...path, key])}" is ignored. Did you mean "${guess}"?`;
  });
}
