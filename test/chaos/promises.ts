/** What has to hold once a round's run is complete. */
import { expect } from 'vitest';
import { waitFor } from '../support/wait.ts';
import { lines, sharedText, TASK_IDS } from './arena.ts';

const byNumber = (a: number, b: number) => a - b;

export async function expectPromisesKept(arena, edits, usersWork: string, typed = null) {
  const { status, plan } = arena.json('status');
  expect(lines(arena.readHome('violations')), 'what the workers met').toEqual([]);
  expect(status).toBe('complete');
  expectEachChangeOnce(arena, plan.tasks);
  expectEditsKept(edits.made, plan.tasks);
  if (typed) expectUsersWorkKept(arena, typed);
  else expect(arena.usersWork(), "the user's uncommitted work").toBe(usersWork);
  await waitFor(
    () => arena.processes().length === 0,
    () => `these processes to end: ${JSON.stringify(arena.processes())}`,
  );
}

function expectEachChangeOnce(arena, tasks) {
  const log = arena.sh(
    'git log --reverse --topo-order --no-merges --grep=^Cloop-Task: --name-only --format="@%H %(trailers:key=Cloop-Task,valueonly,separator=%x2C)"',
  );
  const [, ...entries] = log.split('@');
  const commits = entries.map((entry) => {
    const [heading, ...files] = lines(entry);
    const [commit, id] = heading.split(' ');
    return { commit, id: Number(id), files };
  });
  const landed = commits.map(({ id }) => id);
  expect(landed.toSorted(byNumber), 'one commit for each task').toEqual(tasks.map(({ id }) => id).sort(byNumber));

  const written = lines(arena.readHome('written'));
  for (const { id, depends_on, ...task } of tasks) {
    const { commit, files } = commits[landed.indexOf(id)];
    const own = [`${id}.log`, `${id}.txt`, TASK_IDS.includes(id) ? 'shared.txt' : `added-${id}.txt`];
    expect(files, `the files of task ${id}`).toEqual(own);
    expect(task, `task ${id}`).toMatchObject({ status: 'done', proof: 'verified', commit });
    expect(landed.slice(0, landed.indexOf(id))).toEqual(expect.arrayContaining(depends_on));

    const kept = lines(arena.sh(`git show HEAD:${id}.log`));
    const wanted = written.filter((line) => line.startsWith(`${id}.`));
    expect(
      kept.filter((line) => wanted.includes(line)),
      `what the workers of task ${id} wrote`,
    ).toEqual(wanted);
  }
  expect(arena.sh('git show HEAD:shared.txt')).toBe(sharedText('done').trim());
}

function expectUsersWorkKept(arena, { diary, shared, staged, committed, commits }) {
  const shown = (revision: string) => arena.sh(`git show ${revision}:diary.txt`);
  expect([arena.read('diary.txt'), shown(''), shown('HEAD')], 'the diary').toEqual([
    diary,
    staged.trim(),
    committed.trim(),
  ]);
  expect(arena.read('shared.txt')).toBe(`${sharedText('done')}the user's line\n${shared}`);
  expect(['staged.txt', 'unstaged.txt', 'untracked.txt', 'notes.local'].map(arena.read)).toEqual([
    'committed\nstaged\nand then edited\n',
    'committed\nunstaged\n',
    'untracked\n',
    'ignored\n',
  ]);
  expect(lines(arena.sh('git log --first-parent --reverse --grep=^Mine --format=%s')), 'their commits').toEqual(
    commits,
  );
  const inCommits = lines(arena.sh('git log --grep=^Mine --name-only --format='));
  expect(
    inCommits.filter((file) => !['diary.txt', 'staged.txt'].includes(file)),
    'swept into their commits',
  ).toEqual([]);
  const dirty = lines(arena.sh("git status --porcelain -- . ':!.cloop' | cut -c4-")).filter(
    (file) => file !== 'diary.txt',
  );
  expect(dirty).toEqual(['shared.txt', 'staged.txt', 'unstaged.txt', 'untracked.txt']);
  expect(arena.sh('git branch; git stash list | wc -l; ls .git | grep lock; :').split(/\s+/)).toEqual([
    '*',
    'main',
    '1',
  ]);
}

/** An edit whose host died under it may have been made or not, but it has to say so. */
function expectEditsKept(made, tasks) {
  const marks = tasks.flatMap(({ title, tags, annotations }) => [
    title,
    ...tags,
    ...annotations.map(({ text }) => text),
  ]);
  for (const { mark, code, output } of made) {
    const times = marks.filter((each) => each === mark).length;
    if (code === 0) expect(times, `the acknowledged ${mark}`).toBe(1);
    else expect([times <= 1, output], mark).toEqual([true, expect.stringMatching(/host/i)]);
  }
}
