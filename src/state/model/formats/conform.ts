/**
 * People vary the case of keys and words, quote numbers and leave text unquoted. These readers normalize that to a
 * schema.
 */
import * as z from 'zod';
import { invalid } from '../common/errors.ts';
import { bare, isRecord, type Located, within } from '../common/values.ts';

export interface Speller {
  knows(key: string): boolean;
  /** The record with known keys in their canonical spelling. Anything but a record reads as an empty one. */
  respell(located: Located): Record<string, unknown>;
}

export function speller(keys: readonly string[], synonyms: Record<string, string> = {}): Speller {
  const spellings = new Map(keys.map((key) => [bare(key), key]));
  for (const [synonym, key] of Object.entries(synonyms)) spellings.set(bare(synonym), key);
  const exact = new Set(keys);
  return {
    knows: (key) => exact.has(key),
    respell({ value, where }) {
      if (!isRecord(value)) return {};
      const written = new Map<string, string>();
      for (const key of Object.keys(value)) {
        const spelling = exact.has(key) ? key : (spellings.get(bare(key)) ?? key);
        const twin = written.get(spelling);
        if (twin !== undefined) throw invalid(`${where([key])}: "${key}" and "${twin}" mean the same. Keep one.`);
        written.set(spelling, key);
      }
      return Object.fromEntries(Array.from(written, ([spelling, key]) => [spelling, value[key]]));
    },
  };
}

const FLAGS: Record<string, boolean> = { true: true, yes: true, on: true, false: false, no: false, off: false };

/**
 * Normalizes the value wherever the schema allows only one reading. What still does not fit is left for the schema to
 * refuse.
 */
export function conform(located: Located, schema: z.core.$ZodType): unknown {
  const { value } = located;
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault) {
    return conform(located, schema.unwrap());
  }
  if (schema instanceof z.ZodPipe)
    return conform(located, schema.in instanceof z.ZodTransform ? schema.out : schema.in);
  if (schema instanceof z.ZodObject && isRecord(value)) {
    const shape = new Map<string, z.core.$ZodType>(Object.entries(schema.shape));
    const entries = Object.entries(speller([...shape.keys()]).respell(located));
    return Object.fromEntries(
      entries.map(([key, each]) => {
        const inner = shape.get(key);
        // `setup: false` means "off" and not the command `false`, so it is left for the schema to refuse.
        return [key, inner && each !== false ? conform(within(located, [key], each), inner) : each];
      }),
    );
  }
  if (schema instanceof z.ZodRecord && isRecord(value)) {
    return Object.fromEntries(
      Object.entries(value).map(([key, each]) => [key, conform(within(located, [key], each), schema.valueType)]),
    );
  }
  if (schema instanceof z.ZodArray && Array.isArray(value))
    return value.map((each: unknown, index) => conform(within(located, [index], each), schema.element));
  if (schema instanceof z.ZodUnion) {
    const fits = (reading: unknown): boolean => z.safeParse(schema, reading, { jitless: true }).success;
    return fits(value) ? value : (schema.options.map((option) => conform(located, option)).find(fits) ?? value);
  }
  if (schema instanceof z.core.$ZodString) return asText(value);
  if (typeof value !== 'string') return value;
  const word = bare(value);
  if (schema instanceof z.ZodEnum) return schema.options.find((option) => bare(String(option)) === word) ?? value;
  if (schema instanceof z.ZodBoolean) return Object.hasOwn(FLAGS, word) ? FLAGS[word] : value;
  const numeric =
    schema instanceof z.ZodNumber || (schema instanceof z.ZodLiteral && typeof [...schema.values][0] === 'number');
  return numeric ? asNumber(value) : value;
}

export function asText(value: unknown): unknown {
  return typeof value === 'number' || typeof value === 'boolean' ? `${value}` : value;
}

export function asNumber(value: unknown): unknown {
  return typeof value === 'string' && /\d/.test(value) && Number.isFinite(Number(value)) ? Number(value) : value;
}
