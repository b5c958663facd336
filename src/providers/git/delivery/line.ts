import type { Head, Tip } from '../plumbing/refs.ts';

/** Where the tasks of a run land, one on another, until their work is delivered. */
export interface Line {
  /** Its commits go into the user's history, so they are made in the user's name and with their hooks. */
  readonly makesCommits: boolean;
  tip(): Promise<LineTip>;
}

/** What the next task builds on. `branch` is the one that its commit is meant for. */
export interface LineTip extends Head {
  /** The tree of the newest commit beneath it that is, or will be, in the user's history. */
  committed: string;
  /** It merges waiting work with the user's new commits, and is on no ref yet. */
  isCombined: boolean;
  /** False once anything has landed, or the user has moved their branch. */
  isCurrent(): Promise<boolean>;
  /** Lands this tip itself, or a commit on top of it. False if something else landed first. */
  add(commit: Tip): Promise<boolean>;
}
