import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { failed } from '../../../state/model/common/errors.ts';

/** What git keeps in its directory while it waits for the user, and the command that is waiting. */
const OPERATIONS = [
  ['rebase-merge', 'rebase'],
  ['rebase-apply/applying', 'am'],
  ['rebase-apply', 'rebase'],
  ['MERGE_HEAD', 'merge'],
  ['CHERRY_PICK_HEAD', 'cherry-pick'],
  ['REVERT_HEAD', 'revert'],
] as const;

/** Says what to finish, if a merge, a rebase or the like is under way. */
export function unfinishedOperation(gitDir: string): string | null {
  if (existsSync(join(gitDir, 'BISECT_LOG'))) return 'A git bisect is in progress. End it with "git bisect reset".';
  const [, name] = OPERATIONS.find(([file]) => existsSync(join(gitDir, file))) ?? [];
  if (!name) return null;
  return `A git ${name} is in progress. Finish it with "git ${name} --continue", or give it up with "git ${name} --abort".`;
}

export function requireNoOperation(gitDir: string): void {
  const reason = unfinishedOperation(gitDir);
  if (reason) throw failed(reason);
}

/** Only for what a worker started. It leaves HEAD, the index and the files as they are. */
export function abandonOperations(gitDir: string): void {
  for (const file of [...OPERATIONS.map(([name]) => name), 'sequencer']) {
    rmSync(join(gitDir, file), { recursive: true, force: true });
  }
}
