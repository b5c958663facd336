/** The project on disk, and what the user has added to it. */

import type { UserNotes } from '../../state/model/plan/remarks.ts';
import type { Project } from '../../state/model/project.ts';
import type { Reviewer } from '../../state/model/proof/reviewer.ts';
import type { Attempt, AttemptVerdicts, JournalEvent } from '../../state/model/run/journal.ts';
import type { Learning, Pattern } from '../../state/model/run/learning.ts';
import type { Toolbox } from '../../state/model/run/tool.ts';
import type { Transition, Update } from '../../state/model/transitions/update.ts';

/** Every write but a deferred update is on disk when the call returns. */
export interface Store {
  project(): Project;
  /** Applies one of the model's transitions: saves the next state of the project, then journals its events. */
  update<Args extends unknown[], Result extends Update>(transition: Transition<Args, Result>, ...args: Args): Result;
  /** Journals an event that changes nothing. */
  note(event: JournalEvent): void;
  userNotes(project: Project): UserNotes;
  notebook(name: 'checkpoint.md'): string;
  attempts(steps: readonly number[]): Attempt[];
  savePrompt(step: number, prompt: string): void;
  saveTerminalLog(step: number, log: string): void;
  saveVerdicts(step: number, verdicts: Omit<AttemptVerdicts, 'format'>): void;
  /** Call before a worker starts. The function it returns undoes that worker's edits to `.cloop/`. */
  protect(options: { settings: boolean }): () => void;
  /**
   * Undoes a worker's edits to the settings after a host crash. Files written after `endedAt` are the user's, and stay.
   */
  undoSettings(endedAt: Date | null): void;
  /** Checks every file in `.cloop/` and restores the changed ones. It is slow, so it runs at the end of a run. */
  audit(): void;
  subscribe(listener: (project: Project) => void): () => void;
}

/** What the user has added to the project. Each call reads the files as they are now. */
export interface Library {
  /** Throws if a file is invalid. `file` is its name without `.md`. */
  reviewers(folder: 'judges' | 'critics'): (Reviewer & { file: string })[];
  role(name: string, worker: string): string | null;
  /** The text of the project's spec, or null if it has none or the file is gone. */
  spec(project: Project): string | null;
  /** Relative to the project's root. */
  readonly toolsDir: string;
  tools(): Toolbox;
  /** Puts the tools into a workspace. The function it returns brings back what was written there. */
  lendTools(dir: string): () => void;
}

/** The project's and the user's own, together. With learning off there are none. */
export interface Learnings {
  all(): Learning[];
  add(pattern: Pattern): Learning;
  /** Records whether an attempt that was given these learnings passed. Returns those dropped for not helping. */
  rate(ids: readonly string[], passed: boolean): Learning[];
}
