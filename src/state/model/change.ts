import * as z from 'zod';

/** All that a task's attempts did: the git tree it started from, and the tree they made of it. */
export const changeSchema = z.object({ base: z.string(), tree: z.string() });
export type Change = z.infer<typeof changeSchema>;

export interface FileChange {
  /** Relative to the project's root. In a subfolder of a repository it can start with `../`. */
  path: string;
  status: 'added' | 'modified' | 'deleted';
}

export function isEmpty(change: Change): boolean {
  return change.base === change.tree;
}
