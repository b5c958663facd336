import type { FileChange } from '../../../state/model/proof/change.ts';
import type { Source } from '../source/source.ts';

export interface Finding {
  path: string;
  /** A short phrase, such as `skips the test "adds two numbers"`. */
  reason: string;
  /** The title of the affected test. */
  test?: string;
}

/** A changed file. `before` or `after` is null if the file is absent or is not text. */
export interface Revision extends FileChange {
  before: string | null;
  after: string | null;
}

/** A changed source file, parsed. */
export interface SourceRevision extends FileChange {
  before: Source | null;
  after: Source | null;
}

/** The suspicious edits in one file. `text` is the file with them reverted; if absent, use the base's version. */
export interface Suspicion {
  path: string;
  reasons: string[];
  text?: string;
}

export type Read = (path: string) => Promise<string | null>;
