import type { Env } from '../../state/model/common/values.ts';

/** Set when cloop is started from a git hook. They would point every git command at the wrong files. */
const OTHER_REPOSITORY: Env = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };

/** cloop's own environment with each layer laid over it in turn. Undefined removes a variable. */
export function environmentWith(...layers: (Env | undefined)[]): Record<string, string> {
  return defined(Object.assign({}, process.env, OTHER_REPOSITORY, ...layers));
}

export function defined(variables: Env): Record<string, string> {
  return Object.fromEntries(
    Object.entries(variables).filter((entry): entry is [string, string] => entry[1] !== undefined),
  );
}
