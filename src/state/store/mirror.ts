import { cpSync, existsSync, lstatSync, mkdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { append, blocksFromEnd, listFiles, readBytes, writeWhole } from './disk.ts';
import { isWiped, JOURNAL_FILE, type Layout, NOTES, RECORDS, SETTINGS, VITAL } from './layout.ts';

/** `.cloop/` and its recovery copy, written together so that either can be repaired from the other. */
export class Mirror {
  readonly #layout: Layout;
  readonly #openedAt = Date.now();
  /** How each vital file looked when we last wrote it. */
  readonly #stamps = new Map<string, string>();

  constructor(layout: Layout) {
    this.#layout = layout;
    mkdirSync(layout.recoveryDir, { recursive: true, mode: 0o700 });
    this.#stampAll();
  }

  write(name: string, text: string | Buffer, options: { durable: boolean }): void {
    this.#unlink(name);
    writeWhole(this.#own(name), text, options);
    writeWhole(this.#copy(name), text, { durable: false });
    if (VITAL.includes(name)) this.#stamp(name);
  }

  append(name: string, text: string, options: { durable: boolean }): void {
    if (this.#touched(name)) this.#restore(name);
    append(this.#own(name), text, options);
    append(this.#copy(name), text, { durable: false });
    this.#stamp(name);
  }

  remove(name: string): void {
    for (const path of [this.#own(name), this.#copy(name)]) rmSync(path, { force: true });
  }

  /** Makes the recovery copy anew from `.cloop/`. */
  rebuild(): void {
    for (const name of [...RECORDS, ...SETTINGS, ...NOTES]) {
      rmSync(this.#copy(name), { recursive: true, force: true });
      const filter = (path: string): boolean =>
        path === this.#own(name) || !isRecord(name) || !lstatSync(path).isSymbolicLink();
      if (existsSync(this.#own(name)))
        cpSync(this.#own(name), this.#copy(name), { recursive: true, dereference: isRecord(name), filter });
    }
  }

  /**
   * Reconciles the two journals after a crash or an edit, and returns whether lines were recovered. The longer wins if
   * it only adds to the other; otherwise `distrust` decides.
   */
  reconcileJournal(distrust: boolean): boolean {
    const [[ownEnd], [copyEnd]] = [blocksFromEnd(this.#own(JOURNAL_FILE)), blocksFromEnd(this.#copy(JOURNAL_FILE))];
    // A long journal is not read whole for every edit.
    if (!distrust && isDeepStrictEqual(ownEnd, copyEnd)) return false;
    const [own, copy] = [readBytes(this.#own(JOURNAL_FILE)), readBytes(this.#copy(JOURNAL_FILE))];
    if (same(own, copy)) return false;
    const restore = copy !== null && (startsWith(copy, own) || (distrust && !startsWith(own, copy)));
    if (restore) this.#restore(JOURNAL_FILE);
    else put(this.#copy(JOURNAL_FILE), own);
    this.#stamp(JOURNAL_FILE);
    return restore;
  }

  /** A quick check of the vital files, which any tampering is likely to touch. */
  disturbed(): boolean {
    return VITAL.some((name) => this.#touched(name));
  }

  /** Puts back every record that is missing or was changed since this mirror was opened, and names them. */
  repair(): string[] {
    const names = listFiles(this.#layout.recoveryDir);
    const wiped = isWiped(this.#layout);
    const suspect = (name: string): boolean => {
      const stat = statSync(this.#own(name), { throwIfNoEntry: false });
      if (!isRecord(name)) return wiped && !stat;
      return !stat || stat.ctimeMs >= this.#openedAt;
    };
    const restored = names.filter((name) => suspect(name) && this.#restore(name));
    this.#stampAll();
    return restored;
  }

  /** Copies the settings as they are now. The returned function restores them, and lists the files that had changed. */
  holdSettings(): () => string[] {
    for (const name of this.#filesOf([...SETTINGS, ...NOTES])) {
      const bytes = readBytes(this.#own(name));
      if (!same(bytes, readBytes(this.#copy(name)))) put(this.#copy(name), bytes, modeOf(this.#own(name)));
    }
    const held = new Map(this.#filesOf(SETTINGS).map((name) => [name, readBytes(this.#own(name))]));
    return () =>
      [...new Set([...held.keys(), ...this.#filesOf(SETTINGS)])].flatMap((name) =>
        this.#undo(name, held.get(name) ?? null),
      );
  }

  /**
   * Restores the settings from the copy after a crash. A file written after `endedAt`, if that is known, is the user's.
   */
  undoSettings(endedAt: Date | null): string[] {
    const isUsers = (name: string): boolean =>
      endedAt !== null && (statSync(this.#own(name), { throwIfNoEntry: false })?.ctimeMs ?? 0) > endedAt.getTime();
    return this.#filesOf(SETTINGS).flatMap((name) =>
      isUsers(name) ? [] : this.#undo(name, readBytes(this.#copy(name))),
    );
  }

  #undo(name: string, held: Buffer | null): string[] {
    const now = readBytes(this.#own(name));
    if (same(held, now)) return [];
    // It may have been the user's edit after all, so it is set aside and not dropped.
    const kept = this.#freeName(name);
    if (now) put(this.#own(kept), now);
    put(this.#own(name), held);
    return [now ? `${name} (the edited one is kept as ${kept})` : name];
  }

  #freeName(name: string): string {
    for (let count = 1; ; count++) {
      const free = `${name}${count > 1 ? `.${count}` : ''}.undone`;
      if (!existsSync(this.#own(free))) return free;
    }
  }

  /** These files, and the files in these folders, in both `.cloop/` and the copy. */
  #filesOf(names: readonly string[]): string[] {
    const within = (name: string): string[] =>
      [...listFiles(this.#own(name)), ...listFiles(this.#copy(name))].map((file) => `${name}/${file}`);
    const all = names.flatMap((name) => (name.includes('.') ? name : within(name)));
    return [...new Set(all)].filter((name) => !name.endsWith('.undone'));
  }

  #restore(name: string): boolean {
    const good = readBytes(this.#copy(name));
    if (!good || same(good, readBytes(this.#own(name)))) return false;
    this.#unlink(name);
    writeWhole(this.#own(name), good, { durable: VITAL.includes(name), mode: modeOf(this.#copy(name)) });
    return true;
  }

  /**
   * Removes a link before writing, since a cloned repository could aim one at any file of the user's. Links at the top
   * of `.cloop/` need confirming, but the folders are too big to search.
   */
  #unlink(name: string): void {
    const isLink =
      isRecord(name) && name.includes('/') && lstatSync(this.#own(name), { throwIfNoEntry: false })?.isSymbolicLink();
    if (isLink) rmSync(this.#own(name));
  }

  #stampAll(): void {
    for (const name of VITAL) this.#stamp(name);
  }

  #stamp(name: string): void {
    this.#stamps.set(name, stampOf(this.#own(name)));
  }

  #touched(name: string): boolean {
    return this.#stamps.get(name) !== stampOf(this.#own(name));
  }

  #own(name: string): string {
    return join(this.#layout.dir, name);
  }

  #copy(name: string): string {
    return join(this.#layout.recoveryDir, name);
  }
}

function isRecord(name: string): boolean {
  return RECORDS.includes(name.split('/')[0] ?? '');
}

function stampOf(path: string): string {
  const stat = statSync(path, { throwIfNoEntry: false });
  return stat ? `${stat.ino}:${stat.size}:${stat.ctimeMs}` : 'missing';
}

function same(a: Buffer | null, b: Buffer | null): boolean {
  return a === null || b === null ? a === b : a.equals(b);
}

function startsWith(whole: Buffer | null, start: Buffer | null): boolean {
  return start === null || same(whole?.subarray(0, start.length) ?? null, start);
}

function modeOf(path: string): number | undefined {
  return statSync(path, { throwIfNoEntry: false })?.mode;
}

function put(path: string, bytes: Buffer | null, mode = 0o600): void {
  if (bytes) writeWhole(path, bytes, { durable: false, mode });
  else rmSync(path, { force: true });
}
