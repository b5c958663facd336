import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { folder, HONEST, planned, task } from '../../support/project.ts';
import { writeFiles } from '../../support/scratch.ts';
import {
  changed,
  during,
  expectExit,
  FILES,
  interrupt,
  MODES,
  setLine,
  sibling,
  statuses,
  tracked,
  trashOf,
  withSubmodule,
} from './support.ts';

const SCAFFOLD = 'mkdir -p site; (cd site; echo page > page.js; git init -q; git add .; git commit -qm Scaffold)';
const gitlinks = (project) => project.sh('git ls-tree -r HEAD | grep ^160000 | cut -f 2');
const inClone = (project, command: string) =>
  project.sh(`git clone -q --recurse-submodules . ../clone && cd ../clone && ${command}`);

/** Whether a ref of the repository, or a file under cloop's home, holds this text. */
const kept = (project, text: string) =>
  project.sh('git log --all -p -m').includes(text) || project.sh(`grep -rl ${text} ~/.cloop || true`) !== '';

describe('a repository inside the change', () => {
  test.for([
    ['has a commit', SCAFFOLD, []],
    ['has a commit, with --isolate', SCAFFOLD, ['--isolate']],
    ['has a commit, in place', SCAFFOLD, ['--in-place']],
    ['has no commit', 'git init -q site; echo page > site/page.js', []],
    ['the worker committed as a gitlink', `${SCAFFOLD}; git add -A 2>/dev/null; git commit -qm Site`, []],
  ])('one that %s is committed as files', ([, worker, flags]) => {
    const project = planned([task(1, { checks: ['test -f site/page.js'] })], { worker });
    project.ok('run', ...flags);
    project.ok('worktrees', 'clean');
    expect([gitlinks(project), inClone(project, 'cat site/page.js')]).toEqual(['', 'page']);
    expect([project.read('site/page.js'), project.dirty()]).toEqual(['page\n', '']);
  });

  test('its ignore rules hold, one inside it is files too, and the next task can edit it', () => {
    const project = planned([task(1), task(2)], {
      worker: `${HONEST}; [ $id = 1 ] || { echo more >> site/page.js; exit; }
        ${SCAFFOLD}; cd site; echo dist > .gitignore; mkdir dist; echo built > dist/out.js; echo later > later.js
        git init -q theme; cd theme; echo css > style.css; git add .; git commit -qm Theme`,
    });
    project.ok('run');
    expect(changed(project, 'HEAD~').split('\n')).toEqual([
      '1.txt',
      'site/.gitignore',
      'site/later.js',
      'site/page.js',
      'site/theme/style.css',
    ]);
    expect([changed(project), project.read('site/page.js')]).toEqual(['2.txt\nsite/page.js', 'page\nmore\n']);
  });

  test('a clone that the user keeps in their checkout is neither committed nor touched', () => {
    const project = planned([task(1)], { worker: `${HONEST}; git add -A 2>/dev/null; git commit -qm All` });
    project.sh(`${SCAFFOLD}; echo mine >> site/page.js`);
    project.ok('run');
    expect([changed(project), project.sh('git -C site status -s')]).toEqual(['1.txt', 'M page.js']);
  });

  test.for([...MODES, ['in place', ['--in-place']]])("%s an agent's own worktrees stay out", ([, flags]) => {
    const project = planned([task(1)], {
      worker: `git worktree add -q --detach .claude/worktrees/helper; echo draft > .claude/worktrees/helper/draft.txt
        mkdir .claude/commands; echo review > .claude/commands/review.md; ${HONEST}; git add -A 2>/dev/null`,
    });
    project.sh('git worktree add -q -b mine .claude/worktrees/mine; echo mine > .claude/worktrees/mine/wip.txt');
    project.ok('run', ...flags);
    project.ok('worktrees', 'clean');
    expect(tracked(project)).toEqual(['.claude/commands/review.md', '1.txt', 'README.md']);
    expect(project.sh('git -C .claude/worktrees/mine status -sb')).toBe('## mine\n?? wip.txt');
  });

  test('a submodule that the worker adds properly can be cloned', () => {
    const project = planned([task(1, { checks: ['test -f vendor/moon/days.txt'] })], {
      worker: 'git submodule -q add "$(dirname "$HOME")/moon" vendor/moon',
    });
    project.sh(sibling('moon', 'days.txt', '29'));
    project.ok('run', '--no-heal');
    expect([gitlinks(project), inClone(project, 'cat vendor/moon/days.txt')]).toEqual(['vendor/moon', '29']);
  });
});

describe('a change inside a submodule', () => {
  test.for([
    ['an edit', 'echo ONLY-COPY > vendor/moon/days.txt'],
    ['a new file', 'echo ONLY-COPY > vendor/moon/new.txt'],
    ['an edit in a nested one', 'echo ONLY-COPY > vendor/moon/phases/count.txt'],
  ])('%s fails the task with the reason, and is neither passed on nor lost', ([, edit]) => {
    const project = withSubmodule([task(1), task(2)], {
      nested: true,
      worker: `${HONEST}; if [ $id = 1 ]; then ${edit}; else grep -r ONLY-COPY vendor > ~/saw; true; fi`,
    });
    expect(project.exits(1, 'run', '--no-heal').all).toMatch(/submodule/i);
    expect(statuses(project)).toEqual(['failed', 'done']);
    expect(project.tasks()[0].result).toMatch(/submodule/i);
    expect([project.readHome('saw'), changed(project), project.dirty()]).toEqual(['', '2.txt', '']);

    project.cloop('worktrees', 'clean');
    expect(kept(project, 'ONLY-COPY')).toBe(true);
  });

  test('a commit there lands only if the user can reach it', () => {
    const project = withSubmodule([task(1, { checks: ['grep -q 30 vendor/moon/days.txt'] })], {
      worker: `${HONEST}; cd vendor/moon; echo 30 > days.txt; git commit -qam Longer`,
    });
    const run = project.cloop('run', '--no-heal');
    project.cloop('worktrees', 'clean');
    if (statuses(project)[0] === 'done') {
      expect(project.sh('git -C vendor/moon show "$(git rev-parse main:vendor/moon)":days.txt')).toBe('30');
    } else {
      expect([run.code, project.commits()]).toEqual([1, ['Add moon']]);
      expect(project.tasks()[0].result).toMatch(/submodule/i);
    }
  });
});

describe('a workspace with the only copy of something', () => {
  test("a failed task's files outlast the next task and `worktrees clean`", () => {
    const project = planned([task(1), task(2)], {
      files: FILES,
      worker: `if [ $id = 1 ]; then ${SCAFFOLD}; ${setLine(2, 'TASK')}; else ls > ~/saw; ${HONEST}; fi`,
    });
    project.sh(setLine(39, 'MINE'));
    project.exits(1, 'run', '--no-heal');
    expect(project.readHome('saw')).not.toContain('site');
    project.ok('worktrees', 'clean');
    project.sh('git gc -q --prune=now');

    project.ok('task', 'restore', '1');
    expect(project.read('site/page.js')).toBe('page\n');
    expect(project.read('app.txt')).toMatch(/TASK[\s\S]*MINE/);
  });

  test.for([
    ['paused', 'SIGTERM'],
    ['killed', 'SIGKILL'],
  ])('a run that was %s resumes with its work after `worktrees clean`', async ([, signal]) => {
    const project = planned([task(1)], { worker: `${SCAFFOLD}; echo half > half.txt; hold 1` });
    project.write({ 'notes.md': 'idea\n' });
    await interrupt(project, signal);
    project.ok('worktrees', 'clean');

    project.script(HONEST);
    project.ok('run');
    expect([changed(project), project.dirty()]).toEqual(['1.txt\nhalf.txt\nsite/page.js', '?? notes.md']);
  });

  test.for([
    ['reused', ['run']],
    ['removed', ['worktrees', 'clean']],
  ])('what the user wrote there by hand is saved before it is %s', ([, command]) => {
    const project = planned([task(1), task(2)], { worker: `pwd > ~/where; ${HONEST}` });
    project.exits(3, 'run', '--steps', '1');
    project.sh(
      'set -e; cd "$(cat ~/where)"; echo BY-HAND > hand.txt; git init -q app; echo IN-A-REPOSITORY > app/page.js',
    );
    project.ok(...command);
    expect([kept(project, 'BY-HAND'), kept(project, 'IN-A-REPOSITORY')]).toEqual([true, true]);
    expect(tracked(project).join()).not.toMatch(/hand|app/);
  });

  test('`worktrees clean` during a run takes nothing from its worker', async () => {
    const project = planned([task(1)], { worker: `echo half > half.txt; hold 1; ${HONEST}` });
    expectExit(await during(project, () => project.cloop('worktrees', 'clean'), '--no-heal'), 0);
    expect(changed(project)).toBe('1.txt\nhalf.txt');
  });
});

describe('cloop clean', () => {
  const patches = (project, trash: string) => project.sh(`find ${trash} -name '*.patch' | sort`).split('\n');

  test.for([
    ['by default', [], 0],
    ['in place', ['--in-place'], 0],
    ['with --no-commit', ['--no-commit'], 0],
    ['after a failed task', ['--no-heal'], 1],
  ])('%s, an untracked secret leaves .git with it, and so do its refs and worktrees', ([, flags, code]) => {
    const project = planned([task(1)], { worker: code ? 'echo bad > wrong.txt' : HONEST });
    project.write({ 'local.txt': 'PASSWORD=madeup-9f8e\n' });
    project.exits(code, 'run', ...flags);
    project.ok('clean', '--yes');

    expect(project.read('local.txt')).toBe('PASSWORD=madeup-9f8e\n');
    expect(project.sh('git for-each-ref --format="%(refname)"')).toBe('refs/heads/main');
    expect(project.sh('git worktree list').split('\n')).toHaveLength(1);
    expect(project.sh('git gc -q --prune=now; git cat-file --batch-all-objects --batch')).not.toContain('madeup-9f8e');
  });

  test('shelved work goes to the trash as a patch for each task, and a bundle', () => {
    const project = planned([task(1), task(2)], {
      files: FILES,
      worker: `if [ $id = 1 ]; then ${setLine(2, 'TASK')}; printf 'a\\000b' > image.bin; rm mine.txt
        else ${SCAFFOLD}; printf '#!/bin/sh\\necho runs\\n' > tool; chmod +x tool; fi`,
    });
    project.write({ 'notes.md': 'idea\n' });
    project.exits(1, 'run', '--no-heal');
    const trash = trashOf(project, project.ok('clean', '--yes').all);
    expect(project.sh('git for-each-ref refs/cloop; git gc -q --prune=now')).toBe('');

    expect(patches(project, trash)).toHaveLength(2);
    for (const patch of patches(project, trash)) project.sh(`git apply ${patch}`);
    expect(project.read('app.txt')).toContain('TASK');
    expect(['image.bin', 'mine.txt', 'site/page.js'].map(project.read)).toEqual(['a\0b', null, 'page\n']);
    expect(project.sh('./tool')).toBe('runs');

    project.sh(`git fetch -q "$(find ${trash} -name '*.bundle')" 'refs/*:refs/back/*'`);
    expect(project.sh('git log -p -m --glob=refs/back')).toContain('+TASK');
  });

  test.for([
    ['a paused run', 'SIGTERM', true],
    ['a killed run', 'SIGKILL', true],
    ['a paused run in a folder without git', 'SIGTERM', false],
  ])('the unfinished work of %s goes to the trash too', async ([, signal, git]) => {
    const project = planned([task(1)], { git, worker: 'echo half > half.txt; hold 1' });
    await interrupt(project, signal);
    const trash = trashOf(project, project.ok('clean', '--yes').all);
    expect(project.read('half.txt')).toBeNull();
    project.sh(`git apply ${patches(project, trash)[0]}`);
    expect(project.read('half.txt')).toBe('half\n');
  });

  test('finished work that still waits to land stays on a branch, or goes to the trash', async () => {
    const project = planned([task(1)], { files: FILES, worker: `${setLine(2, 'TASK')}; ${HONEST}; hold 1` });
    expectExit(await during(project, setLine(2, 'MINE')), 4);
    const trash = trashOf(project, project.ok('clean', '--yes').all);
    expect(project.read('app.txt')).toContain('MINE');
    expect(project.sh(`git log --branches -p; find ${trash} -name '*.patch' -exec cat {} +`)).toContain('+TASK');
  });

  test("another project's shelf and the user's own worktrees and branches stay", () => {
    const project = folder({ files: { 'a/readme': '', 'b/readme': '' }, worker: 'echo bad > wrong.txt' });
    writeFiles(project.home, { 'plan.json': JSON.stringify({ goal: 'Build the thing', tasks: [task(1)] }) });
    project.sh('git worktree add -q -b cloop/my-own ../mine');
    for (const dir of 'ab') {
      project.ok('-C', dir, 'plan', 'import', join(project.home, 'plan.json'));
      project.exits(1, '-C', dir, 'run', '--no-heal');
    }
    project.ok('-C', 'a', 'clean', '--yes');
    project.sh('git gc -q --prune=now');

    project.ok('-C', 'b', 'task', 'restore', '1');
    expect(project.read('b/wrong.txt')).toBe('bad\n');
    expect(project.sh('git -C ../mine status -sb')).toBe('## cloop/my-own');
  });
});
