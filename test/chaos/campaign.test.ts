/** The fault campaign. See docs/reliability.md. */
import { randomInt } from 'node:crypto';
import { cpSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { arena } from './arena.ts';
import { dice } from './dice.ts';
import { editor } from './edits.ts';
import { expectPromisesKept } from './promises.ts';
import { round } from './round.ts';
import { tally } from './tally.ts';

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

  for (let seed = FIRST_SEED; counts.total() < KILLS && failures.length < TOLERATED_FAILURES; seed++) {
    const project = arena({ inPlace: seed % 3 === 0, hooks: seed % 2 === 1 });
    const usersWork = project.usersWork();
    const edits = editor(project, dice(-seed));
    const { play, story } = round(project, dice(seed), edits, counts);
    const name = `Seed ${seed}, ${project.inPlace ? 'in place' : 'in worktrees'}`;
    try {
      await play(Math.min(KILLS_PER_ROUND, KILLS - counts.total()));
      await expectPromisesKept(project, edits, usersWork);
      print(`${name}: passed, ${counts.total()} kills so far`);
    } catch (error) {
      const kept = mkdtempSync(join(tmpdir(), `cloop-chaos-${seed}-`));
      cpSync(dirname(project.dir), kept, { recursive: true });
      const values = error.showDiff ? `\nExpected: ${error.expected}\nFound: ${error.actual}` : '';
      print(`${name}: FAILED\n${error.message}${values}\nKilled: ${story.join('; ')}\nIts files are in ${kept}`);
      failures.push(name);
    }
    acknowledged += edits.made.filter(({ code }) => code === 0).length;
  }

  print(`${counts.report()}\nAcknowledged edits: ${acknowledged}`);
  expect(failures).toEqual([]);
});
