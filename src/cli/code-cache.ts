import { accessSync, constants, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Script } from 'node:vm';
import { writeAtomically } from '../files.ts';

/** One invocation compiles only the code that it runs, so each of the first few adds to the command's cache. */
const WARM_UP_USES = 3;
/** A long-running command saves early: by the time it exits, V8 has dropped the code that only start-up needed. */
const SAVE_AFTER_MS = 3000;

/** Where the cache may be kept. The second folder is for a read-only installation. */
const FOLDERS = [
  () => join(__dirname, 'cache'),
  () => join(process.env.XDG_CACHE_HOME || join(require('node:os').homedir(), '.cache'), 'cloop'),
];

/** The cache file's first line, as JSON. The compiled parts follow it, in the order of `lengths`. */
interface Contents {
  uses: number;
  lengths: [part: string, length: number][];
}

/** The bytecode that V8 compiled in earlier invocations of one command. Losing it only slows start-up. */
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
    this.#uses = path ? (ignoringErrors(() => this.#read(path)) ?? 0) : 0;
  }

  get(part: string): Buffer | undefined {
    return this.#compiled.get(part);
  }

  note(part: string, script: Script): void {
    this.#scripts.set(part, script);
    // `cachedDataRejected` is undefined for a part that is not in the cache.
    if (this.#due || (this.#uses >= WARM_UP_USES && script.cachedDataRejected === false)) return;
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
    ignoringErrors(() => writeAtomically(path, file, { durable: true }));
  };
}

/** Skips a read-only folder even for reading, since a cache there could never be updated. */
function firstWritable(): string | undefined {
  for (const name of FOLDERS) {
    const folder = ignoringErrors(() => {
      const path = name();
      mkdirSync(path, { recursive: true });
      accessSync(path, constants.W_OK);
      return path;
    });
    if (folder) return folder;
  }
  return undefined;
}

function ignoringErrors<T>(act: () => T): T | undefined {
  try {
    return act();
  } catch {
    return undefined;
  }
}
