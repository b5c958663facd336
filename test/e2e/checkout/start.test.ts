import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { folder, HONEST, planned, task } from '../../support/project.ts';
import { writeFiles } from '../../support/scratch.ts';
import { waitFor } from '../../support/wait.ts';
import {
  changed,
  during,
  expectExit,
  FILES,
  gitState,
  interrupt,
  mode,
  reaches,
  setLine,
  statuses,
  tip,
  tracked,
} from './support.ts';

/** A repository with a project in `a` and another in `b`. */
function twoProjects(worker: string) {
  const project = folder({ files: { 'a/readme': '', 'b/readme': '' }, worker });
  writeFiles(project.home, { 'plan.json': JSON.stringify({ goal: 'Build the thing', tasks: [task(1)] }) });
  for (const dir of 'ab') project.ok('-C', dir, 'plan', 'import', join(project.home, 'plan.json'));
  return project;
}

describe('a workspace by default', () => {
  test.for([
    ['a task lands', `${HONEST}; hold 1`, 0],
    ['a task fails', 'echo bad > wrong.txt; hold 1', 1],
    ['a worker wipes its folder', `hold 1; git checkout -q -- .; git clean -fdxq; ${HONEST}`, 0],
  ])('what the user types while %s stays theirs', async ([, worker, code]) => {
    const project = planned([task(1)], { files: FILES, worker });
    project.write({ '.env': 'KEY=1\n', 'dev.sqlite': 'rows\n' });
    const run = await during(project, 'echo MY-EDIT >> mine.txt; echo MY-NOTES > notes.md', '--no-heal');

    expectExit(run, code);
    expect(project.read('mine.txt')).toMatch(/MY-EDIT\n$/);
    expect(['notes.md', '.env', 'dev.sqlite'].map(project.read)).toEqual(['MY-NOTES\n', 'KEY=1\n', 'rows\n']);
    expect(project.dirty()).toBe('M mine.txt\n?? notes.md');
    expect(project.sh('git log -p main')).not.toMatch(/MY-EDIT|MY-NOTES/);
  });

  test('a worker starts from what the user has, and the proof names what was uncommitted', () => {
    const project = planned([task(1)], {
      files: FILES,
      worker: `cat .env notes.md node_modules/dep/index.js > ~/saw; tail -1 mine.txt >> ~/saw; pwd -P > ~/where; ${HONEST}`,
    });
    project.write({ '.env': 'A=1\n', 'notes.md': 'idea\n', 'node_modules/dep/index.js': 'dep\n' });
    project.sh('echo more >> mine.txt');
    project.ok('run');

    expect(project.readHome('saw')).toBe('A=1\nidea\ndep\nmore\n');
    expect(project.readHome('where').trim()).not.toBe(project.dir);
    expect(changed(project)).toBe('1.txt');
    for (const proof of [project.ok('task', 'show', '1').stdout, project.ok('report').stdout])
      for (const file of ['notes.md', 'mine.txt']) expect(proof).toContain(file);
    expect(project.ok('task', 'diff', '1').stdout).not.toMatch(/notes\.md|mine\.txt/);
    expect(project.status()).toMatchObject({ in_place: false, waiting: [] });
  });

  test('every kind of uncommitted change is seen, and none is committed even by `git commit -a`', () => {
    const look = `cat half.txt added.txt new-name.txt link 'my café.txt' local.cfg; ls gone.txt old-name.txt 2>/dev/null; ./tool`;
    const project = planned([task(1)], {
      files: {
        'half.txt': 'old\n',
        'gone.txt': '',
        'old-name.txt': 'moved\n',
        tool: 'echo runs\n',
        'local.cfg': 'a\n',
      },
      worker: `{ ${look}; } > ~/saw; ${HONEST}; git add -A; git commit -qam 'By the worker'`,
    });
    project.sh(`echo staged > half.txt; git add half.txt; echo unstaged >> half.txt
      echo intended > added.txt; git add -N added.txt
      rm gone.txt; git mv old-name.txt new-name.txt; chmod +x tool; ln -s added.txt link; echo accents > 'my café.txt'
      git update-index --skip-worktree local.cfg; echo hidden > local.cfg`);
    const before = gitState(project);
    project.ok('run');

    expect(project.readHome('saw')).toBe('staged\nunstaged\nintended\nmoved\nintended\naccents\nhidden\nruns\n');
    expect([project.commits(), changed(project)]).toEqual([['Task 1'], '1.txt']);
    expect(gitState(project)).toEqual(before);
    expect(project.read('local.cfg')).toBe('hidden\n');
  });

  test('a run keeps the files it began with, and the next run takes them afresh', async () => {
    const project = planned([task(1), task(2), task(3)], { worker: `cat notes.md >> ~/saw; hold 1; ${HONEST}` });
    project.write({ 'notes.md': 'first\n' });
    expectExit(await during(project, 'echo second > notes.md', '--steps', '2'), 3);
    project.ok('run');
    expect(project.readHome('saw')).toBe('first\nfirst\nsecond\n');
    expect(project.dirty()).toBe('?? notes.md');
  });

  test('an edit that the user throws away during the run does not come back with the task', async () => {
    const project = planned([task(1)], { files: FILES, worker: `hold 1; ${setLine(2, 'TASK')}; ${HONEST}` });
    project.sh(`${setLine(39, 'MINE')}; echo idea > notes.md`);
    expectExit(await during(project, 'git checkout -q app.txt; rm notes.md'), 0);
    expect(project.read('app.txt')).toContain('TASK');
    expect([project.dirty(), project.sh('git log -p').includes('MINE')]).toEqual(['', false]);
  });

  test.for([['--isolate'], ['-j', '2']])('with %s a worker has the commits and the ignored files alone', (flags) => {
    const project = planned([task(1)], {
      files: FILES,
      worker: `{ cat .env notes.md; tail -1 mine.txt; } > ~/saw 2>/dev/null; ${HONEST}`,
    });
    project.sh('echo A=1 > .env; echo idea > notes.md; echo more >> mine.txt');
    project.ok('run', ...flags);
    expect(project.readHome('saw')).toBe('A=1\nline 20\n');
    expect(project.ok('task', 'show', '1').stdout).not.toContain('notes.md');
    expect(project.dirty()).toBe('M mine.txt\n?? notes.md');
  });

  test('neither a retry, a review nor a pause shows unchecked work in the checkout', async () => {
    const project = planned([task(1)], { worker: 'echo half > half.txt; [ $attempt = 1 ] || hold 1' });
    await interrupt(project, 'SIGTERM');
    expect([project.dirty(), project.commits()]).toEqual(['', []]);

    project.script(HONEST);
    project.exits(4, 'run', '--review');
    expect([project.dirty(), project.commits()]).toEqual(['', []]);

    project.ok('approve', 'q1');
    project.ok('run');
    expect(changed(project)).toBe('1.txt\nhalf.txt');
  });

  test('checks run elsewhere too, and what they leave stays out of the checkout', () => {
    const check = 'pwd -P >> ~/where; echo junk > coverage.out; echo junk >> dev.sqlite';
    const project = planned([task(1)], { files: FILES, config: { verify: { commands: [check] } } });
    project.write({ 'dev.sqlite': 'rows\n' });
    project.ok('run');
    project.ok('verify');
    expect(project.readHome('where').split('\n')).not.toContain(project.dir);
    expect([project.dirty(), project.read('dev.sqlite'), changed(project)]).toEqual(['', 'rows\n', '1.txt']);
  });

  test('flags that contradict each other are refused before any work', () => {
    const project = planned([task(1)]);
    expect(project.exits(2, 'run', '--no-commit', '--isolate').stderr).toContain('--no-commit');
    expect(project.exits(2, 'run', '--in-place', '-j', '2').stderr).toMatch(/in.place/i);
    project.exits(2, 'run', '--in-place', '--isolate');
    expect(project.attempts()).toEqual([]);
  });
});

describe('--no-commit', () => {
  test('only checked work reaches the files, and later tasks build on it', async () => {
    const project = planned([task(1), task(2, { depends_on: [1] })], {
      worker: `[ $id = 1 ] || test -f 1.txt || exit 1; ${HONEST}; hold 1`,
    });
    const before = tip(project);
    expectExit(await during(project, () => expect(project.read('1.txt')).toBeNull(), '--no-commit'), 0);
    expect([tip(project), project.dirty()]).toEqual([before, '?? 1.txt\n?? 2.txt']);
  });

  test("the change joins the user's edits, stages nothing, and leaves out a failed task", async () => {
    const project = planned([task(1), task(2)], {
      files: FILES,
      worker: `[ $id = 1 ] || { echo bad > wrong.txt; exit; }; ${setLine(2, 'TASK')}; ${HONEST}; hold 1`,
    });
    const run = await during(project, `${setLine(39, 'MINE')}; git add app.txt`, '--no-commit', '--no-heal');

    expectExit(run, 1);
    expect(project.read('app.txt')).toMatch(/TASK[\s\S]*MINE/);
    expect(project.sh('git diff --cached')).not.toContain('TASK');
    expect([project.commits(), project.dirty()]).toEqual([[], 'MM app.txt\n?? 1.txt']);
  });

  test('a conflict waits, and `land` then brings the change without a commit', async () => {
    const project = planned([task(1)], { files: FILES, worker: `${setLine(2, 'TASK')}; ${HONEST}; hold 1` });
    expectExit(await during(project, setLine(2, 'MINE'), '--no-commit'), 4);
    expect(project.read('app.txt')).toBe(FILES['app.txt'].replace('line 2\n', 'MINE\n'));
    expect(project.status().waiting).toEqual([1]);

    project.sh('git checkout -q app.txt');
    project.ok('land');
    expect(project.read('app.txt')).toContain('TASK');
    expect([project.commits(), project.dirty(), project.attempts()]).toEqual([[], 'M app.txt\n?? 1.txt', ['1.1']]);
  });
});

describe('other kinds of folder', () => {
  test('one without git gets checked work only, and no .git', async () => {
    const project = planned([task(1)], { git: false, worker: `${HONEST}; hold 1` });
    expectExit(await during(project, () => expect(project.read('1.txt')).toBeNull()), 0);
    expect(project.read('1.txt')).toBe('task 1\n');
    expect(project.sh('ls -A').split('\n').sort()).toEqual(['.cloop', '1.txt', 'README.md']);
  });

  test("one without git merges the user's edits, and survives a worker that wipes", async () => {
    const project = planned([task(1)], {
      git: false,
      files: { ...FILES, '.env': 'KEY=1\n' },
      worker: `cp .env ~/saw; rm .env; ${setLine(2, 'TASK')}; ${HONEST}; hold 1`,
    });
    expectExit(await during(project, `${setLine(39, 'MINE')}; echo idea > notes.md; rm mine.txt`), 0);
    expect(project.read('app.txt')).toMatch(/TASK[\s\S]*MINE/);
    expect(['.env', 'notes.md', 'mine.txt'].map(project.read)).toEqual(['KEY=1\n', 'idea\n', null]);
    expect(project.readHome('saw')).toBe('KEY=1\n');
  });

  test('one without git keeps a conflicting change until `land`', async () => {
    const project = planned([task(1)], {
      git: false,
      files: FILES,
      worker: `${setLine(2, 'TASK')}; ${HONEST}; hold 1`,
    });
    expectExit(await during(project, setLine(2, 'MINE')), 4);
    expect(project.read('app.txt')).not.toContain('TASK');

    project.write({ 'app.txt': FILES['app.txt'] });
    project.ok('land');
    expect(project.read('app.txt')).toContain('TASK');
    expect(project.read('1.txt')).toBe('task 1\n');
  });

  test("in a repository with no commit, the first holds the task's files and not the user's", async () => {
    const project = planned([task(1), task(2)], {
      git: 'empty',
      files: { 'draft.md': 'draft\n', 'staged.md': 'staged\n' },
      worker: `cat draft.md staged.md > ~/saw; ${HONEST}; hold 1`,
    });
    project.sh('git add staged.md');
    expectExit(await during(project, () => expect(project.read('1.txt')).toBeNull()), 0);
    expect(project.readHome('saw')).toBe('draft\nstaged\n');
    expect(project.commits()).toEqual(['Task 1', 'Task 2']);
    expect([tracked(project, 'main'), project.dirty()]).toEqual([['1.txt', '2.txt'], 'A  staged.md\n?? draft.md']);
  });

  test('a detached HEAD moves on, and no branch of the user does', () => {
    const project = planned([task(1)], { files: FILES });
    project.sh('git checkout -q --detach; echo more >> mine.txt');
    const main = tip(project, 'main');
    project.ok('run');
    expect([project.commits(), project.dirty(), tip(project, 'main')]).toEqual([['Task 1'], 'M mine.txt', main]);
    expect(project.sh('git branch --show-current')).toBe('');
  });

  test('a project in a subfolder sees the uncommitted and ignored files of the whole repository', () => {
    const project = folder({
      files: { '.gitignore': '.env\n', 'app/a.txt': '', 'lib/b.txt': 'old\n' },
      replies: { plan: { tasks: [task(1)] } },
      worker: `cat .env ../.env ../lib/b.txt > ~/saw; ${HONEST}`,
    });
    project.write({ '.env': 'root\n', 'app/.env': 'app\n', 'lib/b.txt': 'new\n' });
    project.ok('-C', 'app', 'init', 'Build the thing');
    project.ok('-C', 'app', 'run');
    expect(project.readHome('saw')).toBe('app\nroot\nnew\n');
    expect([changed(project), project.read('app/1.txt')]).toEqual(['app/1.txt', 'task 1\n']);
    expect(project.sh('git diff --name-only HEAD')).toBe('lib/b.txt');
  });

  test("a checkout that is itself one of the user's worktrees gets the commits, and the main one none", () => {
    const project = folder({ replies: { plan: { tasks: [task(1)] } }, worker: `cp notes.md ~/saw; ${HONEST}` });
    project.sh('git worktree add -q -b feature ../feature; echo idea > ../feature/notes.md');
    project.ok('-C', '../feature', 'init', 'Build the thing');
    project.ok('-C', '../feature', 'run');
    expect([changed(project, 'feature'), project.read('../feature/1.txt')]).toEqual(['1.txt', 'task 1\n']);
    expect([project.readHome('saw'), project.commits(), project.dirty()]).toEqual(['idea\n', [], '']);
  });

  test('two projects of one repository run at once, and both land', async () => {
    const project = twoProjects(`${HONEST}; hold $(basename "$PWD")`);
    const runs = ['a', 'b'].map((dir) => project.start('-C', dir, 'run'));
    await reaches(project, runs[0], 'a');
    await reaches(project, runs[1], 'b');
    for (const [index, run] of runs.entries()) {
      project.release('ab'[index]);
      expect(await run.exited, run.output()).toBe(0);
    }
    expect([changed(project, 'HEAD~'), changed(project)]).toEqual(['a/1.txt', 'b/1.txt']);
    expect(project.sh('git diff HEAD')).toBe('');
  });
});

describe('in place', () => {
  test.for([
    ['--in-place', ['--in-place'], {}],
    ['in_place: true', [], { in_place: true }],
  ])("with %s the worker is in the user's files, and status says so", async ([, flags, config]) => {
    const project = planned([task(1)], { config, worker: `pwd -P > ~/where; ${HONEST}; hold 1` });
    const look = () => {
      expect(project.read('1.txt')).toBe('task 1\n');
      expect(project.status().in_place).toBe(true);
      expect(project.ok('status').stdout).toMatch(/in.place/i);
    };
    expectExit(await during(project, look, ...flags), 0);
    expect([project.readHome('where').trim(), project.commits()]).toEqual([project.dir, ['Task 1']]);
  });

  test('the mark stands while unfinished work is in the files, and goes with a run in a workspace', async () => {
    const project = planned([task(1)], { worker: 'echo half > half.txt; hold 1' });
    await interrupt(project, 'SIGTERM', '--in-place');
    expect(project.status().in_place).toBe(true);

    project.script(HONEST);
    project.ok('run');
    expect(project.status().in_place).toBe(false);
    expect(project.ok('status').stdout).not.toMatch(/in.place/i);
  });

  test('the header of the workbench carries the mark', async () => {
    const project = planned([task(1)], { worker: `${HONEST}; hold 1` });
    const terminal = project.terminal(['tui', '--in-place', '--start']);
    await project.held('1');
    await terminal.waitFor(/^(.*\n)?.*in.place/i);
    project.release('1');
    await waitFor(() => project.status().status === 'complete', terminal.screen);
    await terminal.waitFor(/^(.*\n)?.*in.place/i);
  });

  test('file modes outlast an edit, a wipe and the shelf', () => {
    const project = planned([task(1), task(2)], {
      files: { ...FILES, 'run.sh': '#!/bin/sh\n' },
      worker: `if [ $id = 1 ]; then git clean -fq key.pem; echo task >> app.txt; ${HONEST}
        else echo bad >> mine.txt; echo bad >> run.sh; fi`,
    });
    project.sh('echo key > key.pem; chmod 600 key.pem app.txt; chmod 640 mine.txt; chmod 700 run.sh');
    project.exits(1, 'run', '--in-place', '--no-heal');

    expect([statuses(project), project.read('mine.txt')]).toEqual([['done', 'failed'], FILES['mine.txt']]);
    expect(['key.pem', 'app.txt', 'mine.txt', 'run.sh'].map((path) => mode(project, path))).toEqual([
      '-rw-------',
      '-rw-------',
      '-rw-r-----',
      '-rwx------',
    ]);
  });

  test('skip-worktree and assume-unchanged flags stay, with the edits that they hide', () => {
    const project = planned([task(1), task(2)], {
      files: { 'skipped.cfg': 'shared\n', 'assumed.cfg': 'shared\n' },
      worker: `if [ $id = 1 ]; then ${HONEST}; git add -A; git commit -qm 'By the worker'; else echo bad > wrong.txt; fi`,
    });
    project.sh(`git update-index --skip-worktree skipped.cfg; git update-index --assume-unchanged assumed.cfg
      echo local | tee skipped.cfg > assumed.cfg`);
    project.exits(1, 'run', '--in-place', '--no-heal');

    expect(project.sh('git ls-files -v "*.cfg"')).toBe('h assumed.cfg\nS skipped.cfg');
    expect(['skipped.cfg', 'assumed.cfg'].map(project.read)).toEqual(['local\n', 'local\n']);
    expect([changed(project), project.dirty()]).toEqual(['1.txt', '']);
  });

  test('a second run in the same repository is refused until the first has ended', async () => {
    const project = twoProjects(`${HONEST}; [ "$(basename "$PWD")" = b ] || hold 1`);
    const first = project.start('-C', 'a', 'run', '--in-place');
    await reaches(project, first);
    const second = project.cloop('-C', 'b', 'run', '--in-place');
    project.release('1');

    expect([1, 2, 4], second.all).toContain(second.code);
    expect(second.all).toMatch(/in.place/i);
    expect([await first.exited, project.attempts()]).toEqual([0, ['1.1']]);
    project.ok('-C', 'b', 'run', '--in-place');
    expect([changed(project, 'HEAD~'), changed(project)]).toEqual(['a/1.txt', 'b/1.txt']);
  });

  test('a killed run does not bar the next one', async () => {
    const project = twoProjects('hold 1');
    await interrupt(project, 'SIGKILL', '--in-place', 'a');
    project.script(HONEST);
    project.ok('-C', 'b', 'run', '--in-place');
    expect(changed(project)).toBe('b/1.txt');
  });

  test.for([
    ['paused in place', 'in a workspace', 'SIGTERM', ['--in-place'], []],
    ['killed in place', 'in a workspace', 'SIGKILL', ['--in-place'], []],
    ['paused in place', 'with --isolate', 'SIGTERM', ['--in-place'], ['--isolate']],
    ['paused in a workspace', 'in place', 'SIGTERM', [], ['--in-place']],
    ['killed in a workspace', 'in place', 'SIGKILL', [], ['--in-place']],
  ])('work that was %s goes on %s', async ([, , signal, first, second]) => {
    const project = planned([task(1)], { files: FILES, worker: `echo half > half.txt; ${setLine(2, 'TASK')}; hold 1` });
    project.sh(`${setLine(39, 'MINE')}; echo idea > notes.md`);
    await interrupt(project, signal, ...first);

    project.script(`cp half.txt ~/saw; ${HONEST}`);
    project.ok('run', ...second);
    expect([project.readHome('saw'), changed(project)]).toEqual(['half\n', '1.txt\napp.txt\nhalf.txt']);
    expect(project.sh('git show HEAD:app.txt')).not.toContain('MINE');
    expect(project.read('app.txt')).toMatch(/TASK[\s\S]*MINE/);
    expect(project.dirty()).toBe('M app.txt\n?? notes.md');
  });
});
