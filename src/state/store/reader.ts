import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { CHECKPOINT_FORMAT, type Checkpoint, checkpointSchema } from '../model/plan/checkpoint.ts';
import type { Snapshot, SnapshotHeader } from '../model/plan/history.ts';
import type { UserNotes } from '../model/plan/remarks.ts';
import { PROJECT_FORMAT, type Project, projectSchema } from '../model/project.ts';
import {
  ATTEMPT_FORMAT,
  type Attempt,
  attemptVerdictsSchema,
  JOURNAL_FORMAT,
  type JournalEntry,
  journalEntrySchema,
} from '../model/run/journal.ts';
import { lengthInWholeLines, linesFromEnd, listDir, readText, type Stretch } from './disk.ts';
import { attemptFile, CHECKPOINT_FILE, CONTEXT_FILE, isWiped, JOURNAL_FILE, type Layout } from './layout.ts';
import { userNotes } from './notebook.ts';
import { PlanHistory } from './plan-history.ts';
import { parseStored } from './stored.ts';

const WHOLE_ENTRY = new RegExp(`^\\{"format":${JOURNAL_FORMAT},.*\\}$`, 's');

export interface JournalSearch extends Stretch {
  /** Only the lines that hold this text are wanted. */
  holding?: string;
  /** Told of each line that cannot be read, such as one torn by a crash. */
  onDamage?(): void;
}

/** Reads a project's records. It needs no lock, because every file is replaced whole or only grows. */
export class ProjectReader {
  protected readonly planHistory = new PlanHistory((name) => this.#path(name));

  constructor(readonly layout: Layout) {}

  /** The last entry first. It reads only as far back as it is asked to. */
  *journalFromEnd({ holding = '', onDamage, ...stretch }: JournalSearch = {}): Generator<JournalEntry> {
    const path = this.#path(JOURNAL_FILE);
    for (const line of linesFromEnd(path, stretch)) {
      const isWanted = line.includes(holding);
      if (!isWanted && WHOLE_ENTRY.test(line)) continue;
      const entry = entryIn(line, path);
      if (!entry) onDamage?.();
      else if (isWanted) yield entry;
    }
  }

  journal(holding?: string): JournalEntry[] {
    return [...this.journalFromEnd({ holding })].reverse();
  }

  journalTail(limit: number): JournalEntry[] {
    const entries: JournalEntry[] = [];
    for (const entry of this.journalFromEnd()) if (entries.push(entry) >= limit) break;
    return entries.reverse();
  }

  /** In bytes. */
  journalLength(): number {
    return lengthInWholeLines(this.#path(JOURNAL_FILE));
  }

  snapshot(version: number): Snapshot {
    return this.planHistory.open(version);
  }

  /** From the journal, so that listing the history does not read every snapshot. */
  history(): SnapshotHeader[] {
    return this.journal('"plan.edited"').flatMap((entry) =>
      entry.type === 'plan.edited'
        ? { version: entry.version, time: entry.time, author: entry.author, reason: entry.reason }
        : [],
    );
  }

  attempts(steps: readonly number[]): Attempt[] {
    const ends = this.#endsOf(steps);
    return steps.map((step) => {
      const path = this.#path(attemptFile(step, 'verdicts.json'));
      const verdicts = parseStored(readText(path) ?? '', attemptVerdictsSchema, ATTEMPT_FORMAT, path);
      return {
        step,
        prompt: readText(this.#path(attemptFile(step, 'prompt.md'))) ?? '',
        ended: ends.get(step) ?? null,
        evidence: verdicts?.evidence ?? null,
        setback: verdicts?.setback ?? null,
      };
    });
  }

  terminalLog(step: number): string | null {
    return readText(this.#path(attemptFile(step, 'terminal.log')));
  }

  /** Empty if there is none. One that the user deleted stays deleted, but not one lost with all of `.cloop/`. */
  notebook(name: typeof CHECKPOINT_FILE | typeof CONTEXT_FILE): string {
    return readText(isWiped(this.layout) ? this.#path(name) : join(this.layout.dir, name)) ?? '';
  }

  userNotes(project: Project): UserNotes {
    return userNotes(project, this.notebook(CHECKPOINT_FILE), this.notebook(CONTEXT_FILE), () => this.archived());
  }

  /** The goals before this one, oldest first, each as it stood when it was left. */
  archived(): Project[] {
    const dir = this.#path('archive');
    return listDir(dir)
      .flatMap(
        (name) => parseStored(readText(join(dir, name)) ?? '', projectSchema, PROJECT_FORMAT, join(dir, name)) ?? [],
      )
      .sort((a, b) => a.created_at.localeCompare(b.created_at));
  }

  /** Oldest first. */
  checkpoints(): Checkpoint[] {
    const dir = this.#path('checkpoints');
    return listDir(dir)
      .filter((name) => name.endsWith('.json'))
      .flatMap(
        (name) =>
          parseStored(readText(join(dir, name)) ?? '', checkpointSchema, CHECKPOINT_FORMAT, join(dir, name)) ?? [],
      )
      .sort((a, b) => a.time.localeCompare(b.time));
  }

  /** It looks back no further than to where the earliest of them ended, or began if it is still running. */
  #endsOf(steps: readonly number[]): Map<number, Attempt['ended']> {
    const path = this.#path(JOURNAL_FILE);
    const wanted = new Set(steps);
    const ends = new Map<number, Attempt['ended']>();
    for (const line of linesFromEnd(path)) {
      if (wanted.size === 0) break;
      const entry = wanted.has(Number(/"step":(\d+)/.exec(line)?.[1])) ? entryIn(line, path) : null;
      if (entry?.type === 'step.ended') ends.set(entry.step, entry);
      if (entry?.type === 'step.ended' || entry?.type === 'step.started') wanted.delete(entry.step);
    }
    return ends;
  }

  /** Falls back on the recovery copy, for the moments when a worker has deleted the original. */
  #path(name: string): string {
    const own = join(this.layout.dir, name);
    return existsSync(own) ? own : join(this.layout.recoveryDir, name);
  }
}

function entryIn(line: string, path: string): JournalEntry | null {
  return parseStored(line, journalEntrySchema, JOURNAL_FORMAT, path);
}
