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

/** For a path that git ignores: whether tools wrote it, by the look of it. */
export function isBuildOutput(path: string): boolean {
  return /(^|\/)(dist|_?build|\.build|out|obj|bin|target|coverage|htmlcov|tmp|logs?|\.cache)\/|\.(o|a|so|class|log|map|tsbuildinfo)$|(^|\/)(\.coverage|\.\w+cache|[\w-]+\.lock|package-lock\.json)$/.test(
    path,
  );
}

/** What a worker wrote where no commit reaches. */
export const outsideSchema = z.object({
  /** Ignored files, and folders of packages. */
  paths: z.array(z.string()),
  /** Where the files were moved. Null if none was worth keeping, or they are still in the user's checkout. */
  kept_in: z.string().nullable(),
});
export type Outside = z.infer<typeof outsideSchema>;
