/**
 * What the two ends of an ssh connection say before the host's protocol begins: lines of JSON. The bridge speaks first,
 * and marks its lines, since the shell that started it may have printed anything.
 */
import type { Readable } from 'node:stream';
import * as z from 'zod';
import { ERROR_KINDS } from '../../../state/model/common/errors.ts';
import { configSchema } from '../../../state/model/config/config.ts';

export const MARK = 'cloop-bridge:';

/** Every version has to keep this shape, or a mismatch could not be named. */
export const greetingSchema = z.object({ version: z.string(), protocol: z.number(), pid: z.number() });

export const requestSchema = z.discriminatedUnion('type', [
  /** Always the first request. */
  z.object({ type: z.literal('open'), path: z.string() }),
  z.object({ type: z.literal('create'), goal: z.string(), git_init: z.boolean() }),
  /** If there is a project, the host's protocol follows the reply. */
  z.object({ type: z.literal('attach') }),
]);
export type Request = z.infer<typeof requestSchema>;

export const replySchemas = {
  open: z.object({
    folder: z.object({ path: z.string(), is_repository: z.boolean() }),
    mode: configSchema.shape.mode,
    missing_agent: z.string().nullable(),
    warnings: z.array(z.string()),
  }),
  create: z.object({}),
  attach: z.object({ attached: z.boolean(), warnings: z.array(z.string()) }),
};
export type Reply<Type extends Request['type']> = z.infer<(typeof replySchemas)[Type]>;

export const refusalSchema = z.object({
  error: z.object({ kind: z.enum(ERROR_KINDS), message: z.string() }),
});

const LONGEST_LINE = 1024 * 1024;

/** The next line, or null at the end. What follows it stays in the stream. */
export function readLine(stream: Readable): Promise<string | null> {
  return new Promise((resolve) => {
    let held = Buffer.alloc(0);
    const finish = (line: string | null, rest?: Buffer): void => {
      stream.off('readable', read).off('end', ended).off('close', ended);
      if (rest?.length) stream.unshift(rest);
      resolve(line);
    };
    const ended = (): void => finish(null);
    const read = (): void => {
      for (let chunk: Buffer | null = stream.read(); chunk !== null; chunk = stream.read()) {
        held = Buffer.concat([held.subarray(-LONGEST_LINE), chunk]);
        const end = held.indexOf('\n');
        if (end < 0) continue;
        finish(held.toString('utf8', 0, end), held.subarray(end + 1));
        return;
      }
    };
    if (stream.readableEnded || stream.destroyed) ended();
    else stream.on('readable', read).on('end', ended).on('close', ended);
  });
}

/** Undefined if the line is not JSON. */
export function jsonIn(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}
