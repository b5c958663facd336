import { join } from 'node:path';
import { parseDocument } from 'yaml';
import * as z from 'zod';
import { CONFIG_FORMAT, type Config, configSchema } from '../model/config.ts';
import { conform } from '../model/conform.ts';
import {
  describeIssue,
  isRecord,
  type KeyPath,
  type Located,
  nearest,
  pathName,
  readTitled,
  withoutTitle,
} from '../model/document.ts';
import { invalid } from '../model/errors.ts';
import { readText, writeWhole } from './disk.ts';
import { CONFIG_FILE, type Layout } from './layout.ts';
import { refuseNewer } from './stored.ts';

type Values = Record<string, unknown>;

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

/** The global file, the project's file, the environment and `flags`. Later wins, key by key. */
export function loadConfig(layout: Layout, flags: Values = {}): { config: Config; warnings: string[] } {
  const paths = new Set([join(layout.home, CONFIG_FILE), join(layout.dir, CONFIG_FILE)]);
  const fromFlags: Located = { value: flags, where: () => 'A flag' };
  const layers = [...[...paths].flatMap(fileLayer), ...environmentLayers(process.env), fromFlags];
  const warnings: string[] = [];
  let merged: Values = {};
  for (const layer of layers) {
    const values = validated(layer);
    warnings.push(...(layer.warnings ?? []), ...unknownKeys(values, configSchema, [], layer));
    merged = merge(merged, values);
  }
  return { config: configSchema.parse(merged), warnings };
}

/** Sets keys, such as `loop.max_iterations`, in the project's file, keeping its comments. The file is made if it is missing. */
export function writeConfig(layout: Layout, values: Values): void {
  const path = join(layout.dir, CONFIG_FILE);
  const text = readText(path);
  const given = Object.entries(values).filter(([, value]) => value !== undefined);
  if (text !== null && given.length === 0) return;
  const document = parseDocument(withoutTitle(text ?? STARTER).body);
  for (const [key, value] of given) document.setIn(key.split('.'), value);
  writeWhole(path, document.toString({ lineWidth: 0 }), { durable: true });
}

function fileLayer(path: string): Located[] {
  const text = readText(path);
  if (text === null) return [];
  const layer = readTitled(text, path);
  const value = conform(layer, configSchema);
  refuseNewer(value, CONFIG_FORMAT, path);
  return [{ ...layer, value }];
}

function environmentLayers(env: NodeJS.ProcessEnv): Located[] {
  return FROM_ENVIRONMENT.filter(([variable]) => env[variable]).map(([variable, path]) => ({
    value: path.reduceRight<unknown>((value, key) => ({ [key]: value }), env[variable]),
    where: () => `The environment variable ${variable}`,
  }));
}

function validated({ value, where }: Located): Values {
  if (value === null || value === undefined) return {};
  if (!isRecord(value)) throw invalid(`${where([])}: expected "key: value" lines, such as "provider: claudecode".`);
  const values = merge({}, withoutAliases(value));
  const [issue] = configSchema.safeParse(values).error?.issues ?? [];
  if (issue) throw invalid(`${where(issue.path)}: ${describeIssue(issue)}. Correct it and try again.`);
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
  const inner = schema instanceof z.ZodPrefault ? schema.unwrap() : schema;
  if (!(inner instanceof z.ZodObject) || !isRecord(values)) return [];
  const known = new Map<string, z.core.$ZodType>(Object.entries(inner.shape));
  return Object.entries(values).flatMap(([key, value]) => {
    const child = known.get(key);
    if (child) return unknownKeys(value, child, [...path, key], layer);
    const guess = pathName([...path, nearest(key, [...known.keys()]).word]);
    return `${layer.where([...path, key])}: unknown key "${pathName([...path, key])}" is ignored. Did you mean "${guess}"?`;
  });
}
