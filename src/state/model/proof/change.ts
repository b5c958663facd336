import * as z from 'zod';

/** All that a task's attempts did: the git tree that it started from, and the tree that they produced. */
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

/** Whether an ignored path looks like the output of a build tool. */
export function isBuildOutput(path: string): boolean {
  return /(^|\/)(dist|_?build|\.build|out|obj|bin|target|coverage|htmlcov|tmp|logs?|\.cache)\/|\.(o|a|so|class|log|map|tsbuildinfo)$|(^|\/)(\.coverage|\.\w+cache|[\w-]+\.lock|package-lock\.json)$/.test(
    path,
  );
}

/** What a worker wrote that no commit would hold. */
export const outsideSchema = z.object({
  /** Ignored files, and folders of packages. */
  paths: z.array(z.string()),
  /** Where the files were moved. Null if none was worth keeping, or they are still in the user's checkout. */
  kept_in: z.string().nullable(),
});
export type Outside = z.infer<typeof outsideSchema>;
