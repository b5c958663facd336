/** Types and helpers for all importers. An importer only converts to the plan file's shape; validation comes later. */
import * as z from 'zod';
import { invalid } from '../../model/common/errors.ts';
import { listSome, oneLine, plural } from '../../model/common/text.ts';
import { bare, describeIssue, isRecord, type KeyPath, type Located, within } from '../../model/common/values.ts';
import { speller } from '../../model/formats/conform.ts';
import { plainLines } from '../../model/formats/document.ts';

/** A task with the plan file's fields, still using the source file's ids. */
export interface Draft {
  fields: { id?: string; description?: string; [field: string]: unknown };
  /** Returns `file:line`. This can be slow, so it is called only to report an error. */
  where(): string;
}

export interface Translation {
  /** The format's name, shown to the user. */
  name: string;
  goal?: string;
  drafts: Draft[];
  /** What was left out or had to be interpreted. */
  notes: string[];
}

export interface ImportOptions {
  /** The tasks of the project that the file's tasks may depend on. */
  existing?: readonly number[];
  /** Which of Task Master's tags to read. */
  tag?: string;
}

/** Returns null if the document is not in the importer's format. */
export type Importer = (document: Located, options: ImportOptions) => Translation | null;

const scalar = z.union([z.string(), z.number(), z.boolean()], 'expected text').transform((value) => `${value}`.trim());

export const text = scalar.nullish().transform((value) => value ?? '');

export function list<T extends z.ZodType>(item: T): z.ZodType<z.output<T>[]> {
  return z.preprocess((value) => (value === '' ? [] : [value ?? []].flat()), z.array(item));
}

export const texts = list(text).transform((items) => items.filter(Boolean));

/** The value of a key, ignoring case and punctuation. */
export function field(value: unknown, key: string): unknown {
  if (!isRecord(value)) return undefined;
  return value[key] ?? Object.entries(value).find(([each]) => bare(each) === bare(key))?.[1];
}

/** Whether this is a list in which some record has one of these keys. */
export function listWith(value: unknown, ...keys: string[]): value is unknown[] {
  const wanted = new Set(keys.map(bare));
  return (
    Array.isArray(value) &&
    value.some((item) => isRecord(item) && Object.keys(item).some((key) => wanted.has(bare(key))))
  );
}

export type Entry<Shape extends z.ZodRawShape> = z.output<z.ZodObject<Shape>> & { at: Located };

/** Parses lists of records of one shape, and remembers the non-empty keys that the shape does not cover. */
export class Records<Shape extends z.ZodRawShape> {
  readonly #schema: z.ZodObject<Shape>;
  readonly #keys: ReturnType<typeof speller>;
  readonly #unread = new Set<string>();

  constructor(shape: Shape) {
    this.#schema = z.object(shape);
    this.#keys = speller(Object.keys(shape));
  }

  read(parent: Located, path: KeyPath, items: unknown): Entry<Shape>[] {
    if (items === undefined || items === null) return [];
    if (!Array.isArray(items)) throw invalid(`${parent.where(path)}: expected a list. Correct it and try again.`);
    return items.map((item: unknown, index) => {
      const at = within(parent, [...path, index], item);
      if (!isRecord(item)) throw invalid(`${at.where([])}: expected a record of fields. Correct it and try again.`);
      const record = this.#keys.respell(at);
      for (const [key, value] of Object.entries(record)) {
        if (!this.#keys.knows(key) && [value].flat().some(Boolean)) this.#unread.add(key);
      }
      const absent = Object.fromEntries(Object.keys(this.#schema.shape).map((key) => [key, null]));
      const parsed = this.#schema.safeParse({ ...absent, ...record });
      if (parsed.success) return { ...parsed.data, at };
      const [issue] = parsed.error.issues;
      throw invalid(`${at.where(issue?.path ?? [])}: ${issue && describeIssue(issue)}. Correct it and try again.`);
    });
  }

  notes(): string[] {
    return leftOut('unused field', [...this.#unread]);
  }
}

export function leftOut(noun: string, names: readonly string[], why = ''): string[] {
  return names.length > 0 ? [`Left out ${plural(names.length, noun)}${why}: ${listSome(names, 8)}.`] : [];
}

export function paragraphs(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}

/** A title for a task that has only a description: its first sentence. */
export function firstSentence(description: string): string {
  return oneLine(description.split(/(?<=\w\w[.!?])\s|\n/, 1)[0]?.replace(/\.$/, '') ?? '', 100);
}

/** Extracts the goal from a document's title. A generic title such as "Tasks" or "PRD" gives none. */
export function goalInHeading(heading = ''): string | undefined {
  const kind =
    /^(prd|tasks?|to-?dos?|task list|checklist|(implementation )?(plan|tasks)|roadmap|backlog)\s*($|[:–—]\s*|-\s+)/i;
  return heading.replace(kind, '').trim() || undefined;
}

/** Formats an issue's comments for the end of its description, which they often correct. */
export function commentsText(comments: readonly { author?: string; date?: string; body: string }[]): string {
  const items = comments
    .filter(({ body }) => body.trim())
    .map(({ author, date, body }) => {
      const from = [author, date].filter(Boolean).join(', ');
      return `- ${from && `${from}: `}${plainLines(body)
        .trim()
        .replace(/\n(?=.)/g, '\n  ')}`;
    });
  return items.length > 0 ? `Comments:\n${items.join('\n')}` : '';
}

/** Parses the comments in GitHub's and beads' JSON. GitHub's REST API gives only a count, which is ignored. */
export const comments = z.unknown().transform((value) =>
  commentsText(
    (Array.isArray(value) ? value : []).map((comment: unknown) => {
      const read = (from: unknown): string => text.safeParse(from).data ?? '';
      const author = field(comment, 'author') ?? field(comment, 'user');
      return {
        author: read(field(author, 'login') ?? author),
        date: read(field(comment, 'createdAt')).slice(0, 10),
        body: read(field(comment, 'body') ?? field(comment, 'text') ?? comment),
      };
    }),
  ),
);

const RANKS = [
  /^(critical|highest|urgent|blocker)$/i,
  /^(high|major)$/i,
  /^(medium|normal)$/i,
  /^(low|minor)$/i,
  /^(lowest|trivial)$/i,
];

/** A priority number for a word such as `high`, or for `P2`. Anything else is left for validation. */
export function rank(priority: string): number | string {
  return RANKS.findIndex((words) => words.test(priority)) + 1 || priority.replace(/^p(?=\d+$)/i, '');
}
