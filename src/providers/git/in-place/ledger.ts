import { join } from 'node:path';
import * as z from 'zod';
import { changeSchema } from '../../../state/model/proof/change.ts';
import { Note } from '../plumbing/note.ts';

/** Only changes that are in the user's files need an entry in `heads`, and those are the latest ones. */
const HEADS_KEPT = 50;

const ledgerSchema = z.object({
  /** Untracked files that checks left. They are neither the user's work nor a task's. */
  by_products: z.array(z.string()).default([]),
  /** Files of the user's that were ignored until the change now in the files edited `.gitignore`. */
  hidden: z.array(z.string()).default([]),
  /** By ref: the tree of HEAD when that change's base was last brought up to date. */
  heads: z.record(z.string(), z.string()).default({}),
  /** The change that was last taken out of the files, in case a crash kept the project from recording that. */
  shelved: changeSchema.nullable().default(null),
});
type Entries = z.infer<typeof ledgerSchema>;

/** Facts about the user's checkout that its trees do not hold. */
export class Ledger {
  private readonly note: Note<Entries>;

  constructor(stateDir: string) {
    this.note = new Note(join(stateDir, 'ledger.json'), ledgerSchema);
  }

  read(): Entries {
    return this.note.read() ?? ledgerSchema.parse({});
  }

  update(entries: Partial<Entries>): void {
    const current = this.read();
    const newest = entries.heads ?? {};
    const older = Object.entries(current.heads).filter(([ref]) => !(ref in newest));
    const heads = { ...Object.fromEntries(older.slice(-HEADS_KEPT)), ...newest };
    this.note.write({ ...current, ...entries, heads });
  }
}
