import { accessSync, constants, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Script } from 'node:vm';
import { writeAtomically } from '../files.ts';

/** One use runs only some of a command's code, so each of the first few adds to its cache. */
const LEARNING_USES = 3;
/** A command that lasts does not wait for its exit, by when V8 has dropped the code that only its start needed. */
const SAVE_AFTER_MS = 3000;

/** The second is for an installation that the user may not write to. */
const FOLDERS = [
  () => join(__dirname, 'cache'),
  () => join(process.env.XDG_CACHE_HOME || join(require('node:os').homedir(), '.cache'), 'cloop'),
];

/** The file's first line. The compiled parts follow it, in this order. */
interface Contents {
  uses: number;
  lengths: [part: string, length: number][];
}

/** What V8 compiled in earlier uses of one command. Without it, the command only starts more slowly. */
export class CodeCache {
  readonly #path: string | undefined;
  readonly #compiled = new Map<string, Buffer>();
  readonly #scripts = new Map<string, Script>();
  readonly #uses: number;
  #due = false;

  constructor(name: string) {
    const folder = firstWritable();
    const path = folder && join(folder, name);
    this.#path = path;
    this.#uses = path ? (ifPossible(() => this.#read(path)) ?? 0) : 0;
  }

  get(part: string): Buffer | undefined {
    return this.#compiled.get(part);
  }

  note(part: string, script: Script): void {
    this.#scripts.set(part, script);
    // It is undefined for a part that the cache lacks.
    if (this.#due || (this.#uses >= LEARNING_USES && script.cachedDataRejected === false)) return;
    this.#due = true;
    process.once('exit', this.#save);
    setTimeout(this.#save, SAVE_AFTER_MS).unref();
  }

  #read(path: string): number {
    const file = readFileSync(path);
    let end = file.indexOf('\n') + 1;
    const { uses, lengths }: Contents = JSON.parse(file.toString('latin1', 0, end));
    if (lengths.reduce((sum, [, length]) => sum + length, end) !== file.length) return 0;
    for (const [part, length] of lengths) {
      this.#compiled.set(part, file.subarray(end, end + length));
      end += length;
    }
    return uses;
  }

  readonly #save = (): void => {
    process.off('exit', this.#save);
    const path = this.#path;
    if (!path) return;
    const parts = new Map(this.#compiled);
    for (const [part, script] of this.#scripts) parts.set(part, script.createCachedData());
    const contents: Contents = { uses: this.#uses + 1, lengths: [...parts].map(([part, code]) => [part, code.length]) };
    const file = Buffer.concat([Buffer.from(`${JSON.stringify(contents)}\n`), ...parts.values()]);
    ifPossible(() => writeAtomically(path, file, { durable: true }));
  };
}

/** One that cannot be written to is not read either, since a cache there would never learn. */
function firstWritable(): string | undefined {
  for (const name of FOLDERS) {
    const folder = ifPossible(() => {
      const path = name();
      mkdirSync(path, { recursive: true });
      accessSync(path, constants.W_OK);
      return path;
    });
    if (folder) return folder;
  }
  return undefined;
}

function ifPossible<T>(act: () => T): T | undefined {
  try {
    return act();
  } catch {
    return undefined;
  }
}
