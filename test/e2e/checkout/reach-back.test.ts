import { describe, expect, test } from 'vitest';
import { HONEST, planned, task } from '../../support/project.ts';
import {
  changed,
  during,
  expectExit,
  FILES,
  fingerprint,
  gitState,
  HOLD,
  hook,
  interrupt,
  MODES,
  python,
  withSubmodule,
} from './support.ts';

/** A repository in use: a branch, a tag, a remote, two stashes, a hook, and work in every state. */
function livedIn(options = {}) {
  const project = planned([task(1)], { files: { ...FILES, 'stashed.txt': 'old\n' }, ...options });
  project.sh(`set -e
    git switch -qc feature; echo idea > feature.txt; git add feature.txt; git commit -qm Feature; git switch -q main
    git tag v1; git commit -q --allow-empty -m Later
    git clone -q --bare . ../origin.git; git remote add origin "$(dirname "$PWD")/origin.git"; git fetch -q origin
    git -C ../origin.git branch -q -D feature; git branch -q -dr origin/feature; git config pull.rebase true
    for name in older newer; do echo $name > stashed.txt; git stash -q -m $name; done
    echo staged >> app.txt; git add app.txt; echo unstaged >> mine.txt; echo idea > notes.md; echo KEY=1 > .env`);
  hook(project, 'pre-push', 'exit 0');
  return project;
}

const everything = (project) => ({ ...gitState(project), files: ['notes.md', '.env'].map(project.read) });
const HOOKS = '"$(git rev-parse --git-path hooks || echo no-hooks)"';
const MEDDLE = `git config user.email bot@example.com; git config core.hooksPath .husky/_
  git branch -f scratch; git tag -f v2; git stash drop -q; echo junk >> .env`;

describe('a worker', () => {
  test.for(MODES)('%s cannot change who the user is, or who the commit is from', ([, flags]) => {
    const project = planned([task(1)], { worker: `git config user.email bot@example.com; ${HONEST}` });
    project.ok('run', ...flags);
    expect(project.sh('git config user.email; git log -1 --format=%ae%n%ce').split('\n')).toEqual(
      Array(3).fill('test@example.com'),
    );
  });

  test.for([
    ['stashes and forgets', 'echo try > stashed.txt; git stash -qu'],
    ['pops a stash', 'git stash pop -q; git checkout -q HEAD -- stashed.txt'],
    ['deletes and moves branches', 'git branch -m feature renamed; git branch -D renamed; git branch -f other v1'],
    ['commits on a branch of its own', `git switch -qc fix/thing; ${HONEST}; git add -A; git commit -qm Mine`],
    [
      "commits on the user's branch",
      `git switch -q --ignore-other-worktrees main; ${HONEST}; git add 1.txt; git commit -qm Mine`,
    ],
    ['resets', 'git reset -q --hard v1; git clean -fdxq'],
    ['makes and deletes tags', 'git tag -a v2 -m Release; git tag -d v1'],
    ['changes the remotes', 'git remote add upstream ../nowhere; git remote remove origin'],
    [
      'changes the config',
      'git config --unset pull.rebase; git config core.autocrlf input; git config alias.st status',
    ],
    ['replaces the hooks', `rm ${HOOKS}/pre-push; echo 'exit 0' > ${HOOKS}/post-merge; chmod +x ${HOOKS}/post-merge`],
    ['excludes files', 'echo notes.md >> "$(git rev-parse --git-path info/exclude)"'],
    ['collects garbage', 'git gc -q --prune=now; git worktree prune'],
    [
      'clears things out and then collects garbage',
      'git stash clear; git branch -D feature; git reflog expire --expire=now --all; git gc -q --prune=now',
    ],
    ['removes .git', 'rm -rf .git'],
    ['starts a repository afresh', 'rm -rf .git; git init -q; git add -A; git commit -qm Fresh'],
  ])('that %s leaves the repository as it was, and its task lands', ([, commands]) => {
    const project = livedIn({ worker: `${commands}; ${HONEST}` });
    const before = everything(project);
    project.ok('run', '--no-heal');
    expect(everything(project)).toEqual(before);
    expect([project.commits(), changed(project)]).toEqual([['Later', 'Task 1'], '1.txt']);
    project.sh('git fsck --no-dangling');
  });

  test("that sets `git config --global` leaves the user's as it was", () => {
    const project = planned([task(1)], { worker: `git config --global user.email bot@example.com; ${HONEST}` });
    project.ok('run');
    expect(project.sh('git config user.email; git log -1 --format=%ae')).toBe('test@example.com\ntest@example.com');
  });

  test('can still use git: its own stash, branch and config work, and it reads the history', () => {
    const project = livedIn({
      worker: `set -e; ${HONEST}; git stash -qu; test ! -f 1.txt; git stash pop -q
        git switch -qc topic; git config my.key value
        { git branch --show-current; git config my.key; git config pull.rebase; git show feature:feature.txt; } > ~/saw`,
    });
    project.ok('run', '--no-heal');
    expect([project.readHome('saw'), changed(project)]).toEqual(['topic\nvalue\ntrue\nidea\n', '1.txt']);
  });

  test.for([
    ['fails', (project) => [project.release('1'), project.exits(1, 'run', '--no-heal')]],
    ['is paused', (project) => interrupt(project, 'SIGTERM')],
    [
      'is killed and resumed',
      async (project) => {
        await interrupt(project, 'SIGKILL');
        project.script(HONEST);
        project.ok('run');
      },
    ],
  ])('leaves no trace in git when its run %s', async ([, run]) => {
    const project = livedIn({ worker: `${MEDDLE}; hold 1` });
    const before = everything(project);
    await run(project);
    expect(everything(project)).toEqual(before);
  });

  test("that writes to its packages and ignored files leaves the user's alone, links included", () => {
    const project = planned([task(1)], {
      files: { ...FILES, '.gitignore': '.env*\n*.sqlite\nnode_modules/\n' },
      worker: `echo patched >> node_modules/dep/index.js; rm -r node_modules/other; mkdir node_modules/new
        echo B=2 >> .env.local; echo dropped > dev.sqlite; ${HONEST}`,
    });
    project.write({
      '.env': 'A=1\n',
      'dev.sqlite': 'rows\n',
      'node_modules/dep/index.js': 'dep\n',
      'node_modules/other/index.js': '',
    });
    project.sh('ln -s "$PWD/.env" .env.local');
    const before = fingerprint(project, '.env dev.sqlite node_modules');
    project.ok('run');
    expect(fingerprint(project, '.env dev.sqlite node_modules')).toBe(before);
    expect(project.sh('ls node_modules')).toBe('dep\nother');
  });

  test("that uses submodule commands leaves the user's submodule as it was", () => {
    const project = withSubmodule([task(1)], {
      worker: `git -C vendor/moon config user.email bot@example.com; git -C vendor/moon branch scratch
        git submodule -q deinit -f vendor/moon; git submodule -q update --init; git submodule -q sync; ${HONEST}`,
    });
    const inside = () => project.sh('cd vendor/moon; git config --local --list; git for-each-ref; git status -sb');
    const before = [gitState(project), inside()];
    project.ok('run', '--no-heal');
    project.ok('worktrees', 'clean');
    expect([gitState(project), inside()]).toEqual(before);
  });
});

describe('the set-up, checks and hooks', () => {
  test.for([
    ['the set-up', { worktree: { setup: `${MEDDLE}; true` } }],
    ['a check', { verify: { commands: [`set +e; ${MEDDLE}; true`] } }],
    ['a pre-commit hook', {}, 'pre-commit'],
    ['a post-commit hook', {}, 'post-commit'],
  ])('what %s does with git stays in the workspace', ([, config, name]) => {
    const project = livedIn({ config });
    if (name) hook(project, name, `${MEDDLE}; true`);
    const before = everything(project);
    project.ok('run', '--no-heal');
    project.ok('verify');
    expect(everything(project)).toEqual(before);
    expect(changed(project)).toBe('1.txt');
  });

  test.for(MODES)("%s an install that writes its own path into the hooks leaves the user's", ([, flags]) => {
    const install = `mkdir -p node_modules; echo "exit 0" > node_modules/lint; hook=${HOOKS}/pre-commit
      printf '#!/bin/sh\\nexec sh "%s/node_modules/lint"\\n' "$PWD" > "$hook"; chmod +x "$hook"\n`;
    const project = planned([task(1)], {
      files: { ...FILES, 'install.sh': install },
      config: { worktree: { setup: 'sh install.sh' } },
    });
    const before = project.sh('sh install.sh; cat .git/hooks/pre-commit');
    project.ok('run', ...flags);
    expect(project.sh('cat .git/hooks/pre-commit')).toBe(before);
  });

  test('an install leaves hooks alone that core.hooksPath names by their full path', () => {
    const project = planned([task(1)], { config: { worktree: { setup: `echo "exit 0 # $PWD" > ${HOOKS}/pre-push` } } });
    project.write({ '.git/my-hooks/pre-push': '#!/bin/sh\nexit 0\n' });
    project.sh('git config core.hooksPath "$PWD/.git/my-hooks"');
    project.ok('run');
    expect(project.read('.git/my-hooks/pre-push')).toBe('#!/bin/sh\nexit 0\n');
  });

  test("an install into the activated virtualenv does not repoint the user's", () => {
    const setup =
      '[ -z "$VIRTUAL_ENV" ] || echo "$PWD/src" > "$(echo "$VIRTUAL_ENV"/lib/python*/site-packages)/tides.pth"';
    const project = python([task(1)], { config: { worktree: { setup } } });
    project.cloop('run', '--isolate');
    expect(project.sh('python -c "import tides; print(tides.__file__)"')).toBe(`${project.dir}/src/tides/__init__.py`);
  });

  test.for([
    ['in', '.venv'],
    ['outside', '../environments/tides'],
  ])('what a worker or a check installs with its python misses a virtualenv %s the checkout', ([, venv]) => {
    const install = `site=$(python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
      case $site in "$(dirname "$HOME")"/*) echo "$PWD/src" > "$site/tides.pth"; touch "$site/extra.py" ;; *) false ;; esac`;
    const project = python([task(1)], { venv, check: install, worker: `${install} && ${HONEST}` });
    const before = fingerprint(project, venv);
    project.ok('run', '--no-heal');
    expect(fingerprint(project, venv)).toBe(before);
  });

  test("an ordinary run does not write to the user's git config", () => {
    const project = livedIn();
    const before = project.read('.git/config');
    project.ok('run');
    expect(project.read('.git/config')).toBe(before);
  });
});

describe('the user, meanwhile', () => {
  const USER = `set -e; git config user.name Me; git config my.key mine; git branch my-branch; git tag my-tag
    git remote add fork ../fork; git branch -q -D feature; git stash drop -q 'stash@{1}'
    echo latest > stashed.txt; git stash push -q -m latest stashed.txt; git add notes.md
    printf '#!/bin/sh\\n' > .git/hooks/post-merge; chmod +x .git/hooks/post-merge`;
  const same = (
    name: string,
  ) => `git config my.key ${name}; git config ${name}.key 1; git branch ${name}; git tag ${name}
    git remote add ${name} ../${name}; echo ${name} > stashed.txt; git stash push -q -m ${name} stashed.txt
    echo 'exit 0' > ${HOOKS}/post-rewrite`;

  test.for([
    ['a worker waits', { worker: `hold 1; ${HONEST}` }],
    ['a worker does the same', { worker: `${same('early')}; hold 1; ${same('late')}; ${HONEST}` }],
    [
      'a check does the same',
      { config: { verify: { commands: [`test ! -f 1.txt || { ${same('check')}; ${HOLD}; }`] } } },
    ],
    ['the set-up does the same', { config: { worktree: { setup: `${same('setup')}; ${HOLD}` } } }],
  ])('keeps what they stage, stash, branch, tag and configure while %s', async ([, options]) => {
    const project = livedIn(options);
    const run = await during(project, USER, '--no-heal');
    expectExit(run, 0);

    const { refs, config, status } = gitState(project);
    expect(refs.map((line) => line.split('\t')[1]).filter((name) => !name.startsWith('refs/remotes/'))).toEqual([
      'refs/heads/my-branch',
      'refs/stash',
      'refs/tags/my-tag',
      'refs/tags/v1',
    ]);
    expect(config).toEqual(expect.arrayContaining(['my.key=mine', 'user.name=Me', 'remote.fork.url=../fork']));
    expect(config.join('\n')).not.toMatch(/\b(early|late|check|setup)\./);
    expect(project.sh('git stash list --format=%s')).toBe('On main: latest\nOn main: newer');
    expect(project.sh('ls .git/hooks | grep -v sample')).toBe('post-merge\npre-push');
    expect([status, changed(project)]).toEqual(['M  app.txt\n M mine.txt\nA  notes.md', '1.txt']);
  });

  test("commits under their own name and hooks, and pops their own stash, not the worker's", async () => {
    const project = livedIn({
      worker: `git config user.email bot@example.com; echo worker > stashed.txt; git stash push -q stashed.txt
        printf '#!/bin/sh\\nexit 1\\n' > ${HOOKS}/pre-commit; chmod +x ${HOOKS}/pre-commit
        hold 1; rm ${HOOKS}/pre-commit; ${HONEST}`,
    });
    expectExit(await during(project, 'git commit -qm Mine && git stash pop -q'), 0);
    expect(project.sh('git log -2 --format="%s %ae"')).toBe('Task 1 test@example.com\nMine test@example.com');
    expect([project.read('stashed.txt'), project.sh('git stash list --format=%s')]).toEqual([
      'newer\n',
      'On main: older',
    ]);
  });

  test('collects garbage and prunes worktrees, and the work goes on', async () => {
    const project = livedIn({
      worker: `echo half > half.txt; git add -A; git commit -qm Half; hold 1; git status -s && git log -p >/dev/null && ${HONEST}`,
    });
    const before = everything(project);
    expectExit(await during(project, 'git worktree prune; git gc -q --prune=now', '--no-heal'), 0);
    expect(changed(project)).toBe('1.txt\nhalf.txt');
    expect({ ...everything(project), index: null }).toEqual({ ...before, index: null });
  });
});
