import { randomBytes } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import * as z from 'zod';
import { writeAtomically } from '../../files.ts';
import type { Leader } from './members.ts';

const processSchema = z.object({ pid: z.number().int().positive(), identity: z.string().nullable() });
const contentSchema = z.object({ host: processSchema, leaders: z.array(processSchema) });

const LINES_PER_FILE = 500;

/**
 * An on-disk record of the processes that one host started, so that the next host can end them if the guard dies too.
 * It is a folder named after the host's marker variable.
 */
export class HostRecord {
  readonly #folder: string;
  #lines = 0;

  /**
   * Each host has its own variable, so a cloop inside a worker adds a marker instead of replacing the inherited one.
   */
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

  /** The guard creates this file once every process is gone. */
  get endedFile(): string {
    return join(this.#folder, 'ended');
  }

  endedAt(): Date | null {
    const stats = statSync(this.endedFile, { throwIfNoEntry: false });
    return stats ? new Date(Math.ceil(stats.mtimeMs)) : null;
  }

  /** Null if the record is missing or damaged. Processes can then be found only by their marker. */
  read(): z.infer<typeof contentSchema> | null {
    try {
      const lines = readFileSync(join(this.#folder, 'processes.jsonl'), 'utf8').split('\n');
      return contentSchema.parse(JSON.parse(lines.at(-2) ?? ''));
    } catch {
      return null;
    }
  }

  /** Only the last complete line counts. Most calls append, since replacing a file forces a disk flush. */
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
      // Ignore the failure: a full disk must not stop a process tree from being ended, and the guard needs no record.
      this.#lines = 0;
    }
  }

  remove(): void {
    this.#lines = 0;
    rmSync(this.#folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
