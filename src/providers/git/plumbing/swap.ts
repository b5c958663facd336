import { join } from 'node:path';
import * as z from 'zod';
import { listSome } from '../../../state/model/common/text.ts';
import { type Context, projectPaths } from '../context.ts';
import type { Files } from './files.ts';
import { mergeByPath } from './merge.ts';
import { Note } from './note.ts';
import { DISPLACED_REF } from './refs.ts';

const SWAPS_REF = 'refs/cloop/swaps';
const swapSchema = z.object({ original: z.string(), variant: z.string() });

/** Temporarily replaces a checkout's files with another tree. A note on disk lets recovery undo that. */
export class Swap {
  private readonly note: Note<z.infer<typeof swapSchema>>;

  constructor(
    private readonly context: Context,
    private readonly files: Files,
    stateDir: string,
  ) {
    this.note = new Note(join(stateDir, 'swap.json'), swapSchema);
  }

  async during<T>(from: string, to: string, body: () => Promise<T>): Promise<T> {
    await this.undo();
    if (from === to) return body();
    const original = await this.files.snapshotWhere(from, to);
    await this.context.refs.save(SWAPS_REF, { base: original, tree: to }, 'Variant for a check');
    this.note.write({ original, variant: to });
    try {
      await this.files.checkoutTree(original, to);
      return await body();
    } finally {
      await this.undo();
    }
  }

  /** Edits to the swapped files are carried over where they merge. Where they do not, a ref keeps them. */
  async undo(): Promise<void> {
    const swap = this.note.read();
    if (!swap) return;
    const { original, variant } = swap;
    const now = await this.files.snapshotWhere(variant, original);
    const { tree, conflicts } = await mergeByPath(this.context.trees, { base: variant, ours: original, theirs: now });
    if (conflicts.length > 0) {
      await this.context.refs.save(DISPLACED_REF, { base: variant, tree: now }, 'Edits made during a check');
      const files = listSome(projectPaths(this.context, conflicts));
      this.context.warn(
        `Edits to ${files} collided with a check on another tree. See them with: git show ${DISPLACED_REF}`,
      );
    }
    await this.files.checkoutTree(now, tree);
    this.note.remove();
  }
}
