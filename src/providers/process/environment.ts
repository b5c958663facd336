import type { Env } from '../../state/model/common/values.ts';

/**
 * Unsets the variables that cloop inherits when started from a git hook. They would point git at the wrong repository.
 */
const OTHER_REPOSITORY: Env = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };

/** cloop's own environment with each layer applied in turn. An undefined value removes a variable. */
export function environmentWith(...layers: (Env | undefined)[]): Record<string, string> {
  return defined(Object.assign({}, process.env, OTHER_REPOSITORY, ...layers));
}

export function defined(variables: Env): Record<string, string> {
  return Object.fromEntries(
    Object.entries(variables).filter((entry): entry is [string, string] => entry[1] !== undefined),
  );
}
