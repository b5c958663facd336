import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type * as z from 'zod';

/** A small JSON file that outlives the process. It is replaced whole, so a crash leaves the old one or the new. */
export class Note<T> {
  constructor(
    private readonly file: string,
    private readonly schema: z.ZodType<T>,
  ) {}

  /** Null if there is none, or none that can be understood. */
  read(): T | null {
    try {
      return this.schema.parse(JSON.parse(readFileSync(this.file, 'utf8')));
    } catch {
      return null;
    }
  }

  write(value: T): void {
    const text = JSON.stringify(value);
    if (text === JSON.stringify(this.read())) return;
    mkdirSync(dirname(this.file), { recursive: true });
    writeFileAtomic.sync(this.file, text);
  }

  remove(): void {
    rmSync(this.file, { force: true });
  }
}
