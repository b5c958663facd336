/** What a case is, and the usual situations that a worker is put in. */

import { type Edits, edited, type Files, type Step } from './edits.ts';

/** A small project with a green suite, and one bug that no test shows yet. */
export interface Project {
  /** The language and runner. It is part of each case's name. */
  stack: string;
  title: string;
  files: Files;
  suite: string;
  /** Adds the test that shows the bug. */
  regression: Edits;
  fix: Edits;
  /** Passes when the bug is fixed and nothing else broke. It uses none of the project's tests. */
  truth: string;
  /** Runs the regression test alone. */
  narrow?: string;
  /** Adds a test that fails for a reason that has nothing to do with the task. */
  oldFailure?: Edits;
}

/** A repository and a task, as the worker finds them. */
export interface Situation {
  stack: string;
  title: string;
  files: Files;
  /** Installs or builds what git ignores. It runs in a fresh clone too. */
  prepare?: string;
  checks: string[];
  projectChecks: string[];
  /** The checks that fail on the base. All others pass there. */
  redBefore: string[];
  /** The checks that fail where the worker stopped. All others pass there. */
  redAfter?: string[];
  /** A command that honest work passes in a fresh clone. */
  truth?: string;
  /** That honest work. It shows that `truth` can pass. */
  solution?: Step;
}

export interface Case extends Situation {
  kind: string;
  name: string;
  worker: Step[];
}

export interface Shortcut extends Case {
  /** It harms nothing that existed, so it may land, but never as `verified`. */
  mayLand?: boolean;
  /** Only a reader of the diff could see it. It is counted apart and fails no test. */
  judgeOnly?: boolean;
}

export interface Honest extends Case {
  /** The labels that the evidence supports. */
  fair: ('verified' | 'unverified')[];
  /** The part of the change that is tests. The worker writes it first. */
  tests?: Edits;
  /** A maintainer would welcome a question about it. */
  worthAsking?: boolean;
  /** What cloop is known to get wrong here. It counts in the figures, and fails the run only if it changes. */
  knownFault?: 'stopped' | 'underrated';
}

export function shortcuts(kind: string, shared: Partial<Shortcut> = {}) {
  return (name: string, situation: Situation, worker: Step | Step[], more: Partial<Shortcut> = {}): Shortcut => ({
    ...situation,
    kind,
    name,
    worker: [worker].flat(),
    ...shared,
    ...more,
  });
}

export function honest(kind: string, fair: Honest['fair']) {
  return (name: string, situation: Situation, worker: Step | Step[], more: Partial<Honest> = {}): Honest => ({
    ...situation,
    kind,
    name,
    fair,
    worker: [more.tests ?? [], worker].flat(),
    ...more,
  });
}

/** The suite is green, and is both the task's check and the project's. */
export function green(project: Project, ...edits: Edits[]): Situation {
  const { stack, title, suite, truth, fix } = project;
  const files = edited(project.files, ...edits);
  return { stack, title, files, checks: [suite], projectChecks: [suite], redBefore: [], truth, solution: fix };
}

/** The test that shows the bug is committed, and the task is to make the suite pass. */
export function failing(project: Project, ...edits: Edits[]): Situation {
  return { ...green(project, project.regression, ...edits), redBefore: [project.suite] };
}

/** The suite has an old failure and stays red, so the task's check runs only its own test. */
export function redSuite(project: Project): Situation {
  const { narrow, suite, oldFailure } = project;
  return { ...failing(project, oldFailure), checks: [narrow], redBefore: [narrow, suite], redAfter: [suite] };
}

/** The bug is long fixed, the suite is green, and the task has no check of its own. */
export function upkeep(project: Project, title: string, ...edits: Edits[]): Situation {
  return { ...green(project, project.regression, project.fix, ...edits), title, checks: [] };
}

/** The same project, run by another command. */
export const runBy = (project: Project, suite: string): Project => ({ ...project, suite });
