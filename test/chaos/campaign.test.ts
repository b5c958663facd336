/** The fault campaign. See docs/reliability.md. */
import { randomInt } from 'node:crypto';
import { cpSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { arena, WAYS } from './arena.ts';
import { dice } from './dice.ts';
import { editor } from './edits.ts';
import { expectPromisesKept } from './promises.ts';
import { round } from './round.ts';
import { tally } from './tally.ts';
import { busyUser } from './user.ts';

const KILLS = Number(process.env.CHAOS_KILLS ?? 200);
const FIRST_SEED = Number(process.env.CHAOS_SEED ?? randomInt(1_000_000));
/** Even a short campaign has several rounds. */
const KILLS_PER_ROUND = Math.min(40, Math.ceil(KILLS / 2));
const TOLERATED_FAILURES = 3;

const print = (text: string) => process.stdout.write(`${text}\n`);

test(`${KILLS} kills from seed ${FIRST_SEED} lose nothing`, async () => {
  expect(KILLS, 'CHAOS_KILLS').toBeGreaterThan(0);
  const counts = tally();
  const failures: string[] = [];
  let acknowledged = 0;
  let usersCommits = 0;

  for (let seed = FIRST_SEED; counts.total() < KILLS && failures.length < TOLERATED_FAILURES; seed++) {
    const project = arena({ way: Object.keys(WAYS)[seed % 3], hooks: seed % 2 === 1 });
    const usersWork = project.usersWork();
    const edits = editor(project, dice(-seed));
    const { play, story } = round(project, dice(seed), edits, counts);
    const name = `Seed ${seed}, ${project.way}`;
    // In place, what the user types during an attempt counts as the worker's.
    const user = project.way === 'in place' ? null : busyUser(project, dice(seed + 1_000_000));
    try {
      await play(Math.min(KILLS_PER_ROUND, KILLS - counts.total()), user);
      await expectPromisesKept(project, edits, usersWork, user?.made);
      print(`${name}: passed, ${counts.total()} kills so far`);
    } catch (error) {
      await user?.stop();
      const kept = mkdtempSync(join(tmpdir(), `cloop-chaos-${seed}-`));
      cpSync(dirname(project.dir), kept, { recursive: true });
      const values = error.showDiff ? `\nExpected: ${error.expected}\nFound: ${error.actual}` : '';
      print(`${name}: FAILED\n${error.message}${values}\nKilled: ${story.join('; ')}\nIts files are in ${kept}`);
      failures.push(name);
    }
    acknowledged += edits.made.filter(({ code }) => code === 0).length;
    usersCommits += user?.made.commits.length ?? 0;
  }

  print(`${counts.report()}\nAcknowledged edits: ${acknowledged}\nCommits by the user: ${usersCommits}`);
  expect(failures).toEqual([]);
});
