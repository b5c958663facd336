import { chmodSync, copyFileSync, existsSync, mkdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { failed, messageOf } from '../../model/common/errors.ts';

export type Row = Record<string, unknown>;

/** Suffixes of the database file and of the logs that may hold its latest writes. */
const PARTS = ['', '-wal', '-journal'];

/**
 * Reads the rows of each listed table that exists. Works on a copy in `scratch`, because SQLite writes to any database
 * that it opens, if only to merge the log.
 */
export async function readTables(path: string, tables: string[], scratch: string): Promise<Map<string, Row[]>> {
  const { default: sqlite } = await import('node-sqlite3-wasm');
  try {
    const database = new sqlite.Database(consistentCopy(path, scratch), { fileMustExist: true });
    try {
      // WebAssembly has no shared memory for the WAL index. Exclusive mode does not need it.
      database.exec('PRAGMA locking_mode = EXCLUSIVE');
      const present = new Set(
        database.all("SELECT name FROM sqlite_master WHERE type = 'table'").map((row) => row.name),
      );
      return new Map(
        tables
          .filter((name) => present.has(name))
          .map((name) => [name, database.all(`SELECT * FROM ${name} ORDER BY rowid`)]),
      );
    } finally {
      database.close();
    }
  } catch (error) {
    throw failed(`${path} cannot be read: ${messageOf(error)}.`);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** When the database or its log was last written. */
export function lastWritten(path: string): number {
  return Math.max(...PARTS.map((part) => statSync(path + part, { throwIfNoEntry: false })?.mtimeMs ?? 0));
}

function consistentCopy(path: string, scratch: string): string {
  const copy = join(scratch, 'copy.db');
  for (let tries = 0; tries < 5; tries++) {
    const before = lastWritten(path);
    rmSync(scratch, { recursive: true, force: true });
    mkdirSync(scratch, { recursive: true, mode: 0o700 });
    for (const part of PARTS) {
      if (!existsSync(path + part)) continue;
      copyFileSync(path + part, copy + part);
      chmodSync(copy + part, 0o600);
    }
    if (lastWritten(path) === before) return copy;
  }
  throw new Error('it keeps changing, so Go cloop must still be running');
}
