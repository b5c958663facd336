import { readFileSync, rmSync } from 'node:fs';
import type * as z from 'zod';
import { writeAtomically } from '../../../files.ts';

/** A small JSON file that outlives the process. It is replaced whole, so a crash leaves the old one or the new. */
export class Note<T> {
  /** The file is read every time, but the same text is not parsed again. */
  private parsed: { text: string; value: T } | null = null;

  constructor(
    readonly file: string,
    private readonly schema: z.ZodType<T>,
  ) {}

  /** Null if there is none, or none that can be understood. */
  read(): T | null {
    try {
      const text = readFileSync(this.file, 'utf8');
      if (text !== this.parsed?.text) this.parsed = { text, value: this.schema.parse(JSON.parse(text)) };
      return this.parsed.value;
    } catch {
      return null;
    }
  }

  write(value: T): void {
    const text = JSON.stringify(value);
    if (this.read() !== null && text === this.parsed?.text) return;
    writeAtomically(this.file, text, { durable: true });
    this.parsed = { text, value };
  }

  remove(): void {
    rmSync(this.file, { force: true });
  }
}
