import { randomBytes } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import * as z from 'zod';
import { writeAtomically } from '../../files.ts';
import type { Leader } from './members.ts';

const processSchema = z.object({ pid: z.number().int().positive(), identity: z.string().nullable() });
const contentSchema = z.object({ host: processSchema, leaders: z.array(processSchema) });

const LINES_PER_FILE = 500;

/** What one host has started, kept for the next host in case the guard dies too. It is a folder named by the marker. */
export class HostRecord {
  readonly #folder: string;
  #lines = 0;

  /** Each host has a variable of its own, so a cloop inside a worker adds to the markers that it inherits. */
  constructor(
    dir: string,
    readonly variable = `CLOOP_FAMILY_${randomBytes(8).toString('hex').toUpperCase()}`,
  ) {
    this.#folder = resolve(dir, variable);
  }

  static all(dir: string): HostRecord[] {
    const names = existsSync(dir) ? readdirSync(dir) : [];
    return names.filter((name) => /^CLOOP_FAMILY_[0-9A-F]{16}$/.test(name)).map((name) => new HostRecord(dir, name));
  }

  /** The guard creates it once all is gone. */
  get endedFile(): string {
    return join(this.#folder, 'ended');
  }

  endedAt(): Date | null {
    const stats = statSync(this.endedFile, { throwIfNoEntry: false });
    return stats ? new Date(Math.ceil(stats.mtimeMs)) : null;
  }

  /** Null if it is missing or damaged. The marker alone then has to do. */
  read(): z.infer<typeof contentSchema> | null {
    try {
      const lines = readFileSync(join(this.#folder, 'processes.jsonl'), 'utf8').split('\n');
      return contentSchema.parse(JSON.parse(lines.at(-2) ?? ''));
    } catch {
      return null;
    }
  }

  /** The last whole line counts. Replacing a file makes the disk write it out, so most calls only add a line. */
  write(host: Leader, leaders: readonly Leader[]): void {
    const file = join(this.#folder, 'processes.jsonl');
    const line = `${JSON.stringify({ host, leaders })}\n`;
    try {
      if (this.#lines++ % LINES_PER_FILE > 0) {
        appendFileSync(file, line);
        return;
      }
      mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      writeAtomically(file, line, { durable: false });
    } catch {
      // A full disk must not keep a family from being ended, and the guard needs no record.
      this.#lines = 0;
    }
  }

  remove(): void {
    this.#lines = 0;
    rmSync(this.#folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
