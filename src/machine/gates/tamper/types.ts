import type { FileChange } from '../../../state/model/proof/change.ts';
import type { Source } from '../source/source.ts';

export interface Finding {
  path: string;
  /** A short phrase, such as `skips the test "adds two numbers"`. */
  reason: string;
  /** The title of the test that it is about. */
  test?: string;
}

/** A changed file. A side is null where the file is absent or is not text. */
export interface Revision extends FileChange {
  before: string | null;
  after: string | null;
}

/** A changed file of code. */
export interface SourceRevision extends FileChange {
  before: Source | null;
  after: Source | null;
}

/** What is suspect in one file, and the file without it. With no `text`, that is the file as in the base. */
export interface Suspicion {
  path: string;
  reasons: string[];
  text?: string;
}

export type Read = (path: string) => Promise<string | null>;
