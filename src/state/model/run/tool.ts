import * as z from 'zod';

/** A manifest without a command is only a description: the supervisor is told of it, but cannot call it. */
export const manifestSchema = z.object({
  format: z.literal(1, 'this was written for a newer cloop. Upgrade cloop').optional(),
  name: z
    .string()
    .regex(/^[\w.-]+$/, 'expected letters, digits, dots, dashes and underscores')
    .optional(),
  description: z.string().trim().min(1, 'say what the tool does'),
  /** A JSON Schema. */
  arguments: z.record(z.string(), z.unknown()).default({ type: 'object' }),
  command: z.union([z.string().trim().min(1), z.array(z.string()).min(1)]).optional(),
});

/** A program that the supervisor may call once the user has approved exactly these files. */
export interface Tool {
  name: string;
  description: string;
  arguments: Record<string, unknown>;
  /** For `sh`, in the project's root. */
  command: string | null;
  manifest: string;
  /** The folder of its manifest. */
  dir: string;
  /** Its files, as a diff that adds them. */
  listing: string;
  digest: string;
  /** It came with the repository, and the user has confirmed these files. */
  confirmed?: boolean;
}

export interface Toolbox {
  tools: Tool[];
  /** What is wrong with the manifests that were skipped. */
  problems: string[];
}
