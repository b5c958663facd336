/** Helpers for values from outside: their place in a file, the spelling of their keys, and validation errors. */
import { distance } from 'fastest-levenshtein';
import type * as z from 'zod';
import { invalid } from './errors.ts';

/** Environment variables. In a layer that is laid over others, undefined removes one. */
export type Env = Readonly<Record<string, string | undefined>>;

export type KeyPath = readonly PropertyKey[];

/** A parsed YAML or JSON text that knows the line of each of its values. */
export interface Located {
  value: unknown;
  /** `file:line` of the deepest part of the path that exists. */
  where(path: KeyPath): string;
  /** What was ignored while reading it. */
  warnings?: string[];
}

/** The part of a document under a path. */
export function within({ where }: Located, path: KeyPath, value: unknown): Located {
  return { value, where: (rest) => where([...path, ...rest]) };
}

/** What is left of a word without its letter case and separators: `dependsOn` and `Depends-on` are the same. */
export function bare(word: string): string {
  return word.toLowerCase().replace(/[-_\s]/g, '');
}

/** `tasks[2].checks`, counting from 0 as scripts do. */
export function pathName(path: KeyPath): string {
  const parts = path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`));
  return parts.join('').replace(/^\./, '');
}

export function describeIssue(issue: z.core.$ZodIssue): string {
  const message = ((issue.code === 'invalid_key' && issue.issues[0]) || issue).message
    .replace(/^Invalid (input|option): /, '')
    .replace('received undefined', 'but it is missing');
  return issue.path.length > 0 ? `${pathName(issue.path)}: ${message}` : message;
}

export function describeIssues(error: z.ZodError): string {
  return error.issues.slice(0, 3).map(describeIssue).join('; ');
}

/** The known word that `word` is nearest to, and how many letters apart they are. */
export function nearest(word: string, known: readonly string[]): { word: string; distance: number } {
  return known
    .map((each) => ({ word: each, distance: distance(bare(word), bare(each)) }))
    .reduce((best, each) => (each.distance < best.distance ? each : best));
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Validates a value from a file that people write. The first mistake is thrown with its file, line and key. */
export function validate<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  { where }: Pick<Located, 'where'>,
): z.output<Schema> {
  // Each such file is read once, so compiling a validator for it would only cost time.
  const parsed = schema.safeParse(value, { jitless: true });
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  throw invalid(
    `${where(issue?.path ?? [])}: ${issue ? describeIssue(issue) : 'not valid'}. Correct it and try again.`,
  );
}
