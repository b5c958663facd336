/** A user who edits, stages and commits in their checkout for as long as the round lasts. */
import { execFile } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

export function busyUser(arena, dice) {
  const env = { ...arena.env, PATH: arena.env.PATH.replace(/^[^:]*:/, '') };
  /** What they typed, and what git has acknowledged of the diary. */
  const made = { diary: '', shared: '', staged: '', committed: '', commits: [] };
  let working = true;

  /** Git refuses while cloop delivers, as it would beside any other git, and the user then tries again later. */
  const git = (...args: string[]) =>
    promisify(execFile)('git', args, { cwd: arena.dir, env }).then(
      () => true,
      () => false,
    );
  const type = (file: 'diary' | 'shared') => {
    const line = `the user's line ${made.diary.length + made.shared.length}\n`;
    appendFileSync(join(arena.dir, `${file}.txt`), line);
    made[file] += line;
  };
  const stage = async () => {
    if (await git('add', 'diary.txt')) made.staged = made.diary;
  };
  const commit = async () => {
    const subject = `Mine ${made.commits.length}`;
    if (!(await git('commit', '-qm', subject))) return;
    made.committed = made.staged;
    made.commits.push(subject);
  };

  const done = (async () => {
    while (working) {
      await dice.pick([() => type('diary'), () => type('diary'), () => type('shared'), stage, stage, commit])();
      await sleep(dice.below(500));
    }
  })();
  return {
    made,
    stop() {
      working = false;
      return done;
    },
  };
}
