import type * as z from 'zod';
import { invalid } from './errors.ts';
import { describeIssue, type Located } from './values.ts';

/** A value from a file that people write. Its first mistake is thrown with file, line and key. */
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
