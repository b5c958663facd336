import { existsSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { LowSync, type SyncAdapter } from 'lowdb';
import { invalid } from '../model/common/errors.ts';
import { listSome, slug } from '../model/common/text.ts';
import type { Redactor } from '../model/config/redact.ts';
import type { Checkpoint } from '../model/plan/checkpoint.ts';
import { snapshotOf } from '../model/plan/history.ts';
import type { Project } from '../model/project.ts';
import { newProject } from '../model/project.ts';
import {
  ATTEMPT_FORMAT,
  type AttemptVerdicts,
  JOURNAL_FORMAT,
  type JournalEntry,
  type JournalEvent,
} from '../model/run/journal.ts';
import type { Transition, Update } from '../model/transitions/update.ts';
import { blocksFromEnd } from './disk.ts';
import {
  attemptFile,
  CHECKPOINT_FILE,
  CONTEXT_FILE,
  GITIGNORE,
  isWiped,
  JOURNAL_FILE,
  type Layout,
  PROJECT_FILE,
} from './layout.ts';
import { Mirror } from './mirror.ts';
import { checkpointText, contextText } from './notebook.ts';
import { describeRecovery, type Loaded, loadProject, projectBytes } from './project-file.ts';
import { ProjectReader } from './reader.ts';
import { changedRecords } from './records.ts';
import { toJson } from './stored.ts';

const CATCH_UP_MS = 200;

/** Protects the settings during one attempt. `undo` restores them to how they were at its start. */
interface Hold {
  settings: boolean;
  undo(): string[];
}

/** The one writer of a project. Whoever opens it must hold the project's lock. */
export class ProjectStore extends ProjectReader {
  /** What had to be repaired on opening, to be shown to the user. */
  readonly warnings: string[] = [];
  readonly #db: LowSync<Project>;
  readonly #files: Mirror;
  readonly #redactor: Redactor;
  readonly #holds = new Set<Hold>();
  readonly #listeners = new Set<(project: Project) => void>();
  readonly #journalListeners = new Set<(entry: JournalEntry) => void>();
  /** The state that the files were last written from. */
  #written: Project;
  /** What lowdb last read, and what was wrong with the files. */
  #loaded: Loaded | null = null;
  #timer: NodeJS.Timeout | undefined;

  static open(layout: Layout, redactor: Redactor): ProjectStore {
    const store = new ProjectStore(layout, newProject({ goal: '' }, new Date()), redactor);
    store.#db.read();
    if (!store.#loaded)
      throw invalid(`There is no cloop project in ${layout.root}. Start one with: cloop init "your goal"`);
    store.#written = store.project();
    store.#mend(store.#loaded);
    return store;
  }

  /** Starts a project in the folder. A `project.json` that is still there is set aside, not overwritten. */
  static create(layout: Layout, project: Project, redactor: Redactor): ProjectStore {
    const store = new ProjectStore(layout, project, redactor);
    store.#setAside();
    store.#files.rebuild();
    store.#files.write('.gitignore', GITIGNORE, { durable: false });
    store.#save(project);
    return store;
  }

  private constructor(layout: Layout, initial: Project, redactor: Redactor) {
    super(layout);
    const adapter: SyncAdapter<Project> = {
      read: () => {
        this.#loaded = loadProject(layout);
        return this.#loaded?.project ?? null;
      },
      write: (data) => this.#files.write(PROJECT_FILE, projectBytes(data), { durable: true }),
    };
    this.#db = new LowSync(adapter, initial);
    this.#written = initial;
    this.#files = new Mirror(layout);
    this.#redactor = redactor;
  }

  project(): Project {
    return this.#db.data;
  }

  /** The only way to change the project. If the transition throws, or the project cannot be saved, nothing changes. */
  update<Args extends unknown[], Result extends Update>(transition: Transition<Args, Result>, ...args: Args): Result {
    const update = transition(this.project(), ...args);
    const { project, events = [], edit, archive, deferred } = update;
    const write = (name: string, text: string): void => this.#files.write(name, text, { durable: true });
    if (archive) write(`archive/${archive.id}-${slug(archive.goal)}.json`, toJson(archive));
    if (edit) this.planHistory.add(snapshotOf(project, { time: new Date().toISOString(), ...edit }), write);
    if (project === this.project()) for (const event of events) this.note(event);
    else if (deferred) this.#saveSoon(project);
    else this.#save(project, events);
    return update;
  }

  override notebook(name: typeof CHECKPOINT_FILE | typeof CONTEXT_FILE): string {
    return name === CHECKPOINT_FILE ? checkpointText(this.project(), super.notebook(name)) : super.notebook(name);
  }

  note(event: JournalEvent): void {
    this.#journal(event, { durable: false });
  }

  savePrompt(step: number, prompt: string): void {
    this.#files.write(attemptFile(step, 'prompt.md'), this.#redactor.text(prompt), { durable: false });
  }

  saveTerminalLog(step: number, log: string): void {
    this.#files.write(attemptFile(step, 'terminal.log'), this.#redactor.text(log), { durable: false });
  }

  saveVerdicts(step: number, verdicts: Omit<AttemptVerdicts, 'format'>): void {
    const text = toJson({ format: ATTEMPT_FORMAT, ...this.#redactor.data(verdicts) });
    this.#files.write(attemptFile(step, 'verdicts.json'), text, { durable: true });
  }

  saveCheckpoint(checkpoint: Checkpoint): void {
    this.#files.write(`checkpoints/${checkpoint.name}.json`, toJson(checkpoint), { durable: true });
  }

  protect({ settings }: { settings: boolean }): () => void {
    const hold = { settings, undo: this.#files.holdSettings() };
    this.#holds.add(hold);
    return () => {
      this.#holds.delete(hold);
      this.#undoMeddling(hold);
    };
  }

  /**
   * Changes a setting while workers run. Their own edits to the settings are undone first, or they would pass for the
   * user's.
   */
  asUser(edit: () => void): void {
    for (const hold of this.#holds) this.#undoMeddling(hold);
    try {
      edit();
    } finally {
      for (const hold of this.#holds) hold.undo = this.#files.holdSettings();
    }
  }

  undoSettings(endedAt: Date | null): void {
    this.#reportRepair(this.#files.undoSettings(endedAt));
  }

  /** Call before reading the config to check work: with its config gone, a project would pass on fewer checks. */
  restoreIfWiped(): void {
    const names = isWiped(this.layout) ? this.#files.repair() : [];
    if (names.length === 0) return;
    const message = `Files in .cloop/ were gone, as after git clean or git stash -u, and are back as the last attempt saw them: ${listSome(names)}`;
    this.note({ type: 'notice', level: 'warning', message });
  }

  /** Checks every record. `protect` checks only the vital ones. */
  audit(): void {
    this.#reportRepair(this.#files.repair());
  }

  subscribe(listener: (project: Project) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  onJournal(listener: (entry: JournalEntry) => void): () => void {
    this.#journalListeners.add(listener);
    return () => this.#journalListeners.delete(listener);
  }

  #save(project: Project, events: readonly JournalEvent[] = []): void {
    const before = this.#db.data;
    this.#db.data = this.#next(project);
    try {
      this.#db.write();
    } catch (error) {
      this.#db.data = before;
      throw error;
    }
    try {
      this.#writeRecords();
      for (const event of events) this.#journal(event, { durable: event === events.at(-1) });
    } finally {
      this.#announce();
    }
  }

  #saveSoon(project: Project): void {
    this.#db.data = this.#next(project);
    this.#catchUpSoon();
    this.#announce();
  }

  #next(project: Project): Project {
    return { ...project, revision: this.#db.data.revision + 1, updated_at: new Date().toISOString() };
  }

  #announce(): void {
    const project = this.project();
    for (const listener of this.#listeners) listener(project);
  }

  #journal(event: JournalEvent, options: { durable: boolean }): void {
    const entry = {
      format: JOURNAL_FORMAT,
      time: new Date().toISOString(),
      ...this.#redactor.data(event),
    } as const;
    this.#files.append(JOURNAL_FILE, `${JSON.stringify(entry)}\n`, options);
    for (const listener of this.#journalListeners) listener(entry);
  }

  /** Writes the files that exist for people to read. During a run, `checkpoint.md` follows a moment later. */
  #writeRecords(): void {
    const [before, after] = [this.#written, this.project()];
    this.#written = after;
    for (const { name, text } of changedRecords(before, after)) {
      if (text === null) this.#files.remove(name);
      else this.#files.write(name, text, { durable: false });
    }
    const context = contextText(before, after, () => this.notebook(CONTEXT_FILE));
    if (context !== null) this.#files.write(CONTEXT_FILE, context, { durable: true });
    if (after.status === 'running') this.#catchUpSoon();
    else this.#catchUp();
  }

  #catchUpSoon(): void {
    this.#timer ??= setTimeout(() => {
      try {
        this.#catchUp();
      } catch {
        // Ignored: the next save will fail in the same way, and can report it.
      }
    }, CATCH_UP_MS).unref();
  }

  #catchUp(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#written !== this.project()) this.#save(this.project());
    const present = super.notebook(CHECKPOINT_FILE);
    const checkpoint = checkpointText(this.project(), present);
    if (checkpoint !== present) this.#files.write(CHECKPOINT_FILE, checkpoint, { durable: false });
  }

  #undoMeddling({ settings, undo }: Hold): void {
    const records = this.#files.disturbed() ? this.#files.repair() : [];
    this.#reportRepair([...(settings ? undo() : []), ...records]);
  }

  #reportRepair(names: string[]): void {
    if (names.length === 0) return;
    const message = `Files in .cloop/ were changed while a worker ran, and have been restored: ${listSome(names)}`;
    this.note({ type: 'notice', level: 'warning', message });
  }

  #mend({ project, recovered, unmirrored }: Loaded): void {
    if (unmirrored) this.#files.rebuild();
    if (recovered) {
      const kept = this.#setAside();
      this.warnings.push(`${describeRecovery(recovered)}${kept ? ` The other is kept as .cloop/${kept}.` : ''}`);
    }
    if (this.#files.reconcileJournal(project.status === 'running') && !recovered) {
      this.warnings.push(`.cloop/${JOURNAL_FILE} was torn or cut short, and was recovered from cloop's own copy.`);
    }
    if (recovered || project.status === 'running') this.#files.repair();
    const [last] = blocksFromEnd(join(this.layout.dir, JOURNAL_FILE));
    if (last && last.block.at(-1) !== 0x0a) {
      this.#files.append(JOURNAL_FILE, '\n', { durable: true });
      this.warnings.push(`The last line of .cloop/${JOURNAL_FILE} was torn, and is skipped. All before it is intact.`);
    }
    for (const message of this.warnings) this.note({ type: 'notice', level: 'warning', message });
  }

  #setAside(): string | null {
    const path = join(this.layout.dir, PROJECT_FILE);
    if (!existsSync(path)) return null;
    const name = `${PROJECT_FILE}.${Date.now()}.damaged`;
    renameSync(path, join(this.layout.dir, name));
    return name;
  }
}
