import { expect, test } from 'vitest';
import { HONEST, isAlive, planned, task } from '../support/project.ts';
import { waitFor } from '../support/wait.ts';

const untilDone = (run, id: number) => run.until(`#${id} done`);

test('eight worktrees start at once, each with its own port and all it needs, none of which is committed', async () => {
  const ids = [1, 2, 3, 4, 5, 6, 7, 8];
  const project = planned(
    ids.map((id) => task(id)),
    {
      files: { '.gitignore': '.env\nlocal.json\ncache\n', '.worktreeinclude': 'local.json\n' },
      config: { worktree: { copy: ['.env'], link: ['cache'], setup: 'echo built > built.txt' } },
      worker: `cat .env local.json cache/data built.txt > ~/saw-$id; echo $CLOOP_PORT >> ~/ports; hold $id; ${HONEST}`,
    },
  );
  project.write({ '.env': 'env\n', 'local.json': 'local\n', 'cache/data': 'cache\n', 'mine.txt': 'uncommitted\n' });
  const run = project.start('run', '-j', '8');
  for (const id of ids) await project.held(`${id}`);
  for (const id of ids) project.release(`${id}`);

  expect(await run.exited, run.output()).toBe(0);
  expect(run.output()).toContain('without your 1 uncommitted file');
  expect(project.readHome('saw-8')).toBe('env\nlocal\ncache\nbuilt\n');
  expect(new Set(project.readHome('ports').trim().split('\n')).size).toBe(8);
  expect(project.sh('git diff --name-only HEAD~8').split('\n')).toEqual(ids.map((id) => `${id}.txt`));
  expect(project.json('worktrees')).toHaveLength(8);
});

test('neither a conflict nor a red merge lands: the later task is redone on the new base', async () => {
  const project = planned([task(1), task(2), task(3)], {
    files: { 'list.txt': 'start\n', 'name.txt': 'old\n' },
    config: { verify: { commands: ['test ! -f uses.txt || cmp uses.txt name.txt'] } },
    worker: `hold $id; ${HONEST}; case $id in
      1) echo one >> list.txt; echo new > name.txt ;;
      2) echo two >> list.txt ;;
      3) cp name.txt uses.txt ;;
    esac`,
  });
  const run = project.start('run', '-j', '3', '--no-heal');
  for (const id of '123') await project.held(id);
  project.release('1');
  await untilDone(run, 1);
  for (const id of '23') project.release(id);

  expect(await run.exited, run.output()).toBe(0);
  expect([project.read('list.txt'), project.read('uses.txt')]).toEqual(['start\none\ntwo\n', 'new\n']);
  expect(project.prompt(2)).toMatch(/conflicts with newer work in list\.txt[\s\S]*\+two/);
  expect(project.prompt(3)).toContain('not together with the work that landed meanwhile');
  expect(project.sh('git log -p')).not.toContain('<<<<<<<');
  project.sh(
    'for commit in $(git rev-list HEAD); do git checkout -q $commit; test ! -f uses.txt || cmp uses.txt name.txt || exit 1; done',
  );
});

test('work that a crash left in a worktree outlives the removal of that worktree', async () => {
  const project = planned([task(1)], { worker: `[ -f ~/held-1 ] || { echo half > half.txt; hold 1; }; ${HONEST}` });
  const run = project.start('run', '--isolate');
  const pid = await project.held('1');
  run.signal('SIGKILL');
  await waitFor(() => !isAlive(pid), 'the worker to end');

  expect(project.json('worktrees')).toHaveLength(1);
  project.ok('worktrees', 'clean');
  expect(project.sh('git worktree list').split('\n')).toHaveLength(1);
  project.write({ 'mine.txt': 'mine\n' });
  expect(project.ok('resume').stderr).toContain('They start from your commits');
  expect(project.sh('git show --name-only --format= HEAD')).toBe('1.txt\nhalf.txt');
});

test('in a race the first to pass every gate lands, and the others are stopped and shelved', async () => {
  const project = planned([task(1), task(2)], {
    worker: `if mkdir ~/liar; then exit 0
      elif mkdir ~/slow; then echo slow > 1.txt; hold slow
      elif mkdir ~/winner; then hold winner; echo winner > 1.txt
      fi`,
  });
  expect(project.exits(2, 'task', 'race', '1', '--workers', 'command,nobody').stderr).toContain('"nobody"');
  const race = project.start('task', 'race', '1', '--workers', 'command,command,command');
  const slow = await project.held('slow');
  await race.until('not done');
  project.release('winner');

  expect(await race.exited, race.output()).toBe(0);
  expect([isAlive(slow), project.read('1.txt'), project.commits()]).toEqual([false, 'winner\n', ['Task 1']]);
  const [, ref] = /shelved 1 file under (\S+):/.exec(race.output());
  expect(project.sh(`git show ${ref}:1.txt`)).toBe('slow');
  expect(project.tasks().map(({ status }) => status)).toEqual(['done', 'pending']);
});
