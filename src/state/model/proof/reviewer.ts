/** Judges and critics, as their markdown files describe them. */

import * as z from 'zod';
import { invalid } from '../common/errors.ts';
import { validate } from '../common/values.ts';
import { conform } from '../formats/conform.ts';
import { readDocument, splitFrontMatter } from '../formats/document.ts';

export const thresholdSchema = z.number('expected a number from 0 to 1').min(0).max(1);
const REVIEWER_FORMAT = 1;

const frontMatterSchema = z.object({
  format: z.literal(REVIEWER_FORMAT, 'this was written for a newer cloop. Upgrade cloop').optional(),
  name: z.string().trim().min(1).optional(),
  description: z.string().default(''),
  /** What a judge grades. Any other word counts as code. */
  artifact: z
    .unknown()
    .optional()
    .transform((word) => (word === 'plan' ? 'plan' : word === 'spec' || word === 'prd' ? 'spec' : 'code')),
  backend: z.string().optional(),
  model: z.string().optional(),
  threshold: thresholdSchema.optional(),
  /** Thresholds by metric. */
  metrics: z.record(z.string(), thresholdSchema).default({}),
  /** A critic with patterns reviews only the plans that mention one. */
  patterns: z.preprocess((value) => [value ?? []].flat(), z.array(z.string().min(1))).default([]),
});

export type Reviewer = Omit<z.infer<typeof frontMatterSchema>, 'name' | 'format'> & { name: string; brief: string };

export function parseReviewer(text: string, source: string, fallbackName: string): Reviewer {
  const { front, body } = splitFrontMatter(text);
  // Agent files often have an unquoted colon in their description, which the tools they were written for let pass.
  const quoted = front.replace(/^(description:[ \t]*)([^\s"'|>].*)$/m, (_, key, rest) => key + JSON.stringify(rest));
  const document = readDocument(quoted, source);
  const fields = validate(frontMatterSchema, conform(document, frontMatterSchema) ?? {}, document);
  if (!body) throw invalid(`${source} has no instructions. Write them below its front matter.`);
  const { format: _, name = fallbackName, ...rest } = fields;
  return { ...rest, name, brief: body };
}
