import type { FileChange } from '../../state/model/change.ts';
import type { TreeEdit } from '../ports.ts';

export interface Finding {
  path: string;
  /** A short phrase, such as `skips the test "adds two numbers"`. */
  reason: string;
}

/** A changed file. A side is null where the file is absent or is not text. */
export interface Revision extends FileChange {
  before: string | null;
  after: string | null;
}

/** What is suspect in one file, and the file without it. With no `text`, that is the file as in the base. */
export interface Suspicion {
  path: string;
  reasons: string[];
  text?: string;
}

export interface Inspection {
  /** Existing tests that were deleted or skipped. The user is asked outright. */
  removals: Finding[];
  /** Other edits to protected lines, and new runner config. The user is asked if the checks fail without them. */
  suspects: Finding[];
  /** Applied to the change's tree, takes the suspects out and keeps the rest, removals included. */
  withoutSuspects: TreeEdit[];
  /** Applied to the base, adds only the change's own tests. Empty if it brought none, or nothing else. */
  testsOnly: TreeEdit[];
  /** The change holds tests and nothing else. */
  onlyTests: boolean;
  /** Test files that the change added or touched. */
  tests: string[];
}

export type Read = (path: string) => Promise<string | null>;
