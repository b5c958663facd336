import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { HONEST, planned, task } from '../../support/project.ts';
import { changed, FILES, MODES, PTH, program, python, sed, statuses, tracked, withSubmodule } from './support.ts';

/** A file of this size that takes no room on the disk. */
function bigFile(project, path: string, megabytes: number) {
  project.write({ [path]: '' });
  truncateSync(join(project.dir, path), megabytes * 2 ** 20);
}

describe('ignored files', () => {
  test.for(MODES)('%s the small ones come along, however they are ignored, and stay out of commits', ([, flags]) => {
    const look = 'cat .env web/local.json generated/deep/client.js private.txt global.txt current; bin/tool';
    const project = planned([task(1)], {
      files: { '.gitignore': '.env\ngenerated/\nbin/\ncurrent\n', 'web/.gitignore': 'local.json\n' },
      config: { verify: { commands: [`{ ${look}; } > ~/check-saw`] } },
      worker: `{ ${look}; } > ~/saw; ls -l .env > ~/mode; ${HONEST}; : > .gitignore; git add -A`,
    });
    project.write({
      '.env': 'a\n',
      'web/local.json': 'b\n',
      'generated/deep/client.js': 'c\n',
      'private.txt': 'd\n',
      'global.txt': 'e\n',
      'bin/tool': '#!/bin/sh\necho f\n',
      '.git/info/exclude': 'private.txt\n',
    });
    project.sh(`chmod 600 .env; ln -s .env current
      echo global.txt > ~/ignore; git config --global core.excludesFile ~/ignore`);
    project.ok('run', ...flags);

    expect(['saw', 'check-saw'].map(project.readHome)).toEqual(Array(2).fill('a\nb\nc\nd\ne\na\nf\n'));
    expect(project.readHome('mode')).toMatch(/^-rw-------/);
    expect(changed(project)).toBe('.gitignore\n1.txt');
  });

  test('the next run has them as the user has them then', () => {
    const project = planned([task(1), task(2)], {
      files: FILES,
      worker: `cat .env *.sqlite node_modules/*/index.js > ~/saw-$id; ${HONEST}`,
    });
    project.write({ '.env': 'A=1\n', 'old.sqlite': 'old\n', 'node_modules/a/index.js': 'a\n' });
    project.exits(3, 'run', '--steps', '1');
    project.sh('rm old.sqlite');
    project.write({ '.env': 'A=2\n', 'new.sqlite': 'new\n', 'node_modules/b/index.js': 'b\n' });
    project.ok('run');
    expect(['saw-1', 'saw-2'].map(project.readHome)).toEqual(['A=1\nold\na\n', 'A=2\nnew\na\nb\n']);
  });

  test("a worker's `git clean -fdx` takes them from neither the checks nor the next task", () => {
    const look = 'cat .env node_modules/dep/index.js';
    const project = planned([task(1), task(2)], {
      files: FILES,
      config: { verify: { commands: [look] } },
      worker: `${look} > ~/saw-$id; git clean -fdxq; ${HONEST}`,
    });
    project.write({ '.env': 'A=1\n', 'node_modules/dep/index.js': 'dep\n' });
    project.ok('run', '--no-heal');
    expect(project.readHome('saw-2')).toBe('A=1\ndep\n');
  });

  test('a file or folder over the limit is left out, and the run says which and what the limit is', () => {
    const project = planned([task(1)], {
      files: { '.gitignore': '*.bin\nfootage/\n' },
      worker: `ls *.bin footage > ~/saw 2>/dev/null; ${HONEST}`,
    });
    bigFile(project, 'weights.bin', 60);
    bigFile(project, 'small.bin', 1);
    for (const name of 'abc') bigFile(project, `footage/${name}.raw`, 20);
    const { all } = project.ok('run');

    expect(project.readHome('saw')).toBe('small.bin\n');
    for (const said of [/weights\.bin/, /footage/, /50 ?MB/]) expect(all).toMatch(said);
    expect(all).not.toContain('small.bin');
  });

  test.for([
    ['names it', 'test -s weights.bin', 'link'],
    ['opens it from a script', 'node load.js', 'copy'],
  ])('a check that needs a file over the limit and %s stops the run, until it is let in', ([, check, remedy]) => {
    const verify = { commands: [check] };
    const project = planned([task(1)], {
      files: { '.gitignore': '*.bin\n', 'load.js': 'require("fs").openSync("weights.bin");\n' },
      config: { verify },
    });
    bigFile(project, 'weights.bin', 51);
    const { stdout } = project.exits(4, 'run');
    expect(stdout).toContain('weights.bin');
    expect(stdout).toMatch(/worktree\.(link|copy)/);
    expect([project.attempts(), statuses(project)]).toEqual([[], ['pending']]);

    project.configure({ verify, worktree: { [remedy]: ['weights.bin'] } });
    project.ok('run');
    expect([project.attempts(), changed(project), project.json('report').never_green]).toEqual([['1.1'], '1.txt', []]);
  });
});

describe('a check that cannot run', () => {
  test.for([
    ['is', 'tide-lint --all'],
    ['calls', 'sh lint.sh'],
  ])('one that %s a missing program stops the run before any attempt, until it is installed', ([, check]) => {
    const project = planned([task(1)], {
      files: { 'lint.sh': 'tide-lint --all\n' },
      config: { verify: { commands: [check] } },
    });
    const { stdout } = project.exits(4, 'run');
    expect(stdout).toContain('tide-lint');
    expect(stdout).toMatch(/install|PATH/i);
    expect([project.attempts(), statuses(project)]).toEqual([[], ['pending']]);

    program(project, 'tide-lint', 'exit 0');
    project.ok('run');
    expect(project.attempts()).toEqual(['1.1']);
  });

  test("a project check that is merely red, or a task's check of a program yet to be written, is no want", () => {
    const project = planned([task(1, { checks: ['./tide'] })], {
      config: { verify: { commands: ['echo "FAIL: user not found"; exit 1'] } },
      worker: `printf '#!/bin/sh\\n' > tide; chmod +x tide`,
    });
    expect(project.exits(4, 'run').stdout).toContain('is red before and after');
    project.ok('approve', 'q1');
    project.ok('run');
    expect(changed(project)).toBe('tide');
  });

  test('`worktree.setup: ""` gives no packages, and a check that needs them stops the run', () => {
    const project = planned([task(1)], {
      files: FILES,
      config: { worktree: { setup: '' }, verify: { commands: [`node -e 'require("dep")'`] } },
    });
    project.write({ 'node_modules/dep/index.js': '' });
    expect(project.exits(4, 'run').stdout).toMatch(/node_modules[\s\S]*worktree\.|worktree\.[\s\S]*node_modules/);
    expect(project.attempts()).toEqual([]);
  });
});

describe('JavaScript packages', () => {
  const manifest = (version: string) => ({ name: 'sea', dependencies: { dep: version } });
  const lock = (packages) => JSON.stringify({ name: 'sea', lockfileVersion: 3, packages });
  const declared = (version: string) => ({
    'package.json': JSON.stringify(manifest(version)),
    'package-lock.json': lock({ '': manifest(version), 'node_modules/dep': { version } }),
  });
  const installed = (version: string) => ({
    'node_modules/.package-lock.json': lock({ 'node_modules/dep': { version } }),
    'node_modules/dep/package.json': JSON.stringify({ name: 'dep', version }),
    'node_modules/dep/index.js': `the user's ${version}\n`,
  });

  /** A project that locks dep 1.0.0, with an npm that notes its calls. */
  function locked() {
    const project = planned([task(1)], {
      files: { '.gitignore': 'node_modules/\n', ...declared('1.0.0') },
      worker: `cp node_modules/dep/index.js ~/saw; ${HONEST}`,
    });
    const install = 'echo "$1" >> ~/npm-calls; mkdir -p node_modules/dep; echo fresh > node_modules/dep/index.js';
    program(project, 'npm', `case $1 in ci | install) ${install} ;; esac`);
    return project;
  }

  test.for(MODES)("%s the user's are copied, whatever their size, and no registry is needed", ([, flags]) => {
    const project = locked();
    project.write(installed('1.0.0'));
    bigFile(project, 'node_modules/dep/native.node', 51);
    project.ok('run', ...flags);
    expect(['saw', 'npm-calls'].map(project.readHome)).toEqual(["the user's 1.0.0\n", null]);
  });

  test.for([
    ['has none', {}, []],
    ['has not installed since the lock file changed', installed('0.9.0'), []],
    [
      'has those of a lock file that the run does not see',
      { ...declared('2.0.0'), ...installed('2.0.0') },
      ['--isolate'],
    ],
  ])('they are installed, in the workspace alone, if the user %s', ([, files, flags]) => {
    const project = locked();
    project.write(files);
    const before = project.read('node_modules/dep/index.js');
    project.ok('run', ...flags);
    expect([project.readHome('saw'), project.read('node_modules/dep/index.js')]).toEqual(['fresh\n', before]);
  });

  const RELATIVE = 'mkdir -p node_modules/@sea; ln -s ../../packages/core node_modules/@sea/core';
  const ABSOLUTE = 'mkdir -p node_modules/@sea; ln -s "$PWD/packages/core" node_modules/@sea/core';
  const BIN = 'mkdir node_modules/.bin; ln -s ../../packages/app/check.js node_modules/.bin/sea-check';

  test.for([
    ['relative links', { links: RELATIVE }],
    ['absolute links', { links: ABSOLUTE }],
    ['`worktree.link: [node_modules]`', { links: RELATIVE, worktree: { link: ['node_modules'] } }],
    ['`worktree.copy: [node_modules]`', { links: ABSOLUTE, worktree: { copy: ['node_modules'] } }],
    [
      "links in each package's own node_modules",
      { links: 'mkdir -p packages/app/node_modules/@sea; ln -s ../../../core packages/app/node_modules/@sea/core' },
    ],
    ["the user's node_modules/.bin on the PATH", { links: `${RELATIVE}; ${BIN}`, check: 'sea-check' }],
  ])("in a monorepo with %s, checks see the task's code and not the user's", ([, options]) => {
    const { links, worktree = {}, check = 'node packages/app/check.js' } = options;
    const low = `cd packages/app && node -e 'require("assert").equal(require("@sea/core").low, 1)'`;
    const project = planned([task(1, { checks: [low] }), task(2)], {
      files: {
        '.gitignore': 'node_modules\n',
        'package.json': '{"name":"sea","private":true,"workspaces":["packages/*"]}',
        'packages/core/package.json': '{"name":"@sea/core","version":"1.0.0"}',
        'packages/core/index.js': 'exports.high = 6;\n',
        'packages/app/package.json': '{"name":"@sea/app","version":"1.0.0"}',
        'packages/app/check.js': '#!/usr/bin/env node\nrequire("assert").equal(require("@sea/core").high, 6);\n',
      },
      config: { worktree, verify: { commands: [check] } },
      worker: `if [ $id = 1 ]; then echo 'exports.low = 1;' >> packages/core/index.js
        else ${HONEST}; ${sed('s/6/7/', 'packages/core/index.js')}; fi`,
    });
    project.sh(links);
    project.env.PATH = `${project.dir}/node_modules/.bin:${project.env.PATH}`;
    project.exits(1, 'run', '--no-heal');

    expect(statuses(project)).toEqual(['done', 'failed']);
    expect(project.read('packages/core/index.js')).toBe('exports.high = 6;\nexports.low = 1;\n');
    expect(project.sh(`cd packages/app; node -p 'require.resolve("@sea/core")'`)).toBe(
      `${project.dir}/packages/core/index.js`,
    );
  });
});

describe('Python', () => {
  const ADD_LOW = `printf 'def low():\\n    return 1\\n' >> src/tides/__init__.py`;
  const BREAK_HIGH = `${HONEST}; ${sed('s/6/7/', 'src/tides/__init__.py')}`;
  const low = (interpreter = 'python') =>
    task(1, { checks: [`${interpreter} -c "import tides; assert tides.low() == 1"`] });

  test.for(MODES)('%s a change that breaks an editable package is caught', ([, flags]) => {
    const project = python([task(1)], { worker: BREAK_HIGH });
    project.exits(1, 'run', '--no-heal', ...flags);
    expect(project.sh('git show main:src/tides/__init__.py')).toContain('return 6');
  });

  test.for(MODES)('%s right work on an editable package lands', ([, flags]) => {
    const project = python([low()], { worker: ADD_LOW });
    project.ok('run', '--no-heal', ...flags);
    expect(changed(project)).toBe('src/tides/__init__.py');
  });

  const FINDER = `echo 'import __editable___tides_1_finder as f; f.install()' > "$site/__editable__.tides-1.pth"
cat > "$site/__editable___tides_1_finder.py" <<END
import sys
from importlib.util import spec_from_file_location
MAPPING = {'tides': '$PWD/src/tides'}
class _EditableFinder:
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        if name in MAPPING:
            return spec_from_file_location(name, MAPPING[name] + '/__init__.py')
def install():
    sys.meta_path.append(_EditableFinder)
END`;
  const SCRIPT = `${PTH}; printf '#!%s\\nimport unittest\\nunittest.main(None, argv=["", "discover", "-s", "tests"])\\n' \\
    "$PWD/.venv/bin/python" > .venv/bin/runner; chmod +x .venv/bin/runner`;
  const UNITTEST = '-m unittest discover -s tests';
  const ACTIVATE = '. .venv/bin/activate && python';

  test.for([
    ['an activated virtualenv outside the checkout', { venv: '../environments/tides' }],
    ["setuptools' import finder", { install: FINDER }],
    ['PYTHONPATH', { install: 'true', pythonPath: true }],
    ['a script whose first line names the virtualenv', { install: SCRIPT, check: 'runner' }],
    ['a virtualenv that is not activated', { activated: false, interpreter: '.venv/bin/python' }],
    ['a virtualenv that the check activates', { activated: false, interpreter: ACTIVATE }],
    ['`worktree.link: [.venv]`', { config: { worktree: { link: ['.venv'] } } }],
  ])("with %s, checks have the user's packages and the task's code", ([, options]) => {
    const { interpreter = 'python', pythonPath, install = PTH, ...rest } = options;
    const project = python([low(interpreter), task(2)], {
      check: `${interpreter} -c 'import almanac' && ${interpreter} ${UNITTEST}`,
      install: `touch "$site/almanac.py"; ${install}`,
      worker: `if [ $id = 1 ]; then ${ADD_LOW}; else ${BREAK_HIGH}; fi`,
      ...rest,
    });
    if (pythonPath) project.env.PYTHONPATH = `${project.dir}/src`;
    project.exits(1, 'run', '--no-heal');

    expect([statuses(project), changed(project)]).toEqual([['done', 'failed'], 'src/tides/__init__.py']);
    expect(project.sh(`${interpreter} -c 'import tides; print(tides.__file__)'`)).toBe(
      `${project.dir}/src/tides/__init__.py`,
    );
  });

  test("a worker's own python imports its workspace", () => {
    const project = python([task(1)], {
      worker: `python -c 'import os, tides; print(os.path.relpath(tides.__file__))' > ~/saw; ${HONEST}`,
    });
    project.ok('run');
    expect(project.readHome('saw')).toBe('src/tides/__init__.py\n');
  });
});

describe('submodules', () => {
  test.for(MODES)('%s a check that reads one guards the task', ([, flags]) => {
    const project = withSubmodule([task(1)], {
      files: { 'month.txt': '29\n' },
      config: { verify: { commands: ['test "$(cat vendor/moon/days.txt)" = "$(cat month.txt)"'] } },
      worker: `${HONEST}; echo 31 > month.txt`,
    });
    project.exits(1, 'run', '--no-heal', ...flags);
    expect([project.attempts(), project.read('month.txt')]).toEqual([['1.1'], '29\n']);
  });

  test('nested ones come from the local copies, at commits that no remote has', () => {
    const project = withSubmodule([task(1)], {
      nested: true,
      worker: `cat vendor/moon/days.txt vendor/moon/phases/count.txt > ~/saw; ${HONEST}`,
    });
    project.sh(`(cd vendor/moon; echo 30 > days.txt; git commit -qam Longer); git commit -qam 'Update moon'
      rm -rf ../moon ../phases; git config --global --unset protocol.file.allow`);
    project.ok('run');
    expect([project.readHome('saw'), changed(project), project.dirty()]).toEqual(['30\n8\n', '1.txt', '']);
  });

  test("the user's uncommitted work in one is seen, and is not taken for the task's", () => {
    const project = withSubmodule([task(1)], { worker: `cat vendor/moon/*.txt > ~/saw; ${HONEST}` });
    project.sh('cd vendor/moon; echo new > new.txt; git add .; git commit -qm New; echo 30 > days.txt');
    project.ok('run');
    expect([project.readHome('saw'), changed(project)]).toEqual(['30\nnew\n', '1.txt']);
    expect([project.dirty(), project.read('vendor/moon/days.txt')]).toEqual(['M vendor/moon', '30\n']);
  });

  test('one that the user has not checked out is neither fetched nor dropped', () => {
    const project = withSubmodule([task(1)], { worker: `ls vendor/moon > ~/saw; ${HONEST}` });
    project.sh('git submodule -q deinit vendor/moon; rm -rf .git/modules');
    project.ok('run');
    expect([project.readHome('saw'), changed(project), project.dirty()]).toEqual(['', '1.txt', '']);
  });
});

describe('partial clones', () => {
  const files = { 'app/a.txt': 'a\n', 'assets/huge.txt': 'huge\n' };
  const worker = `ls > ~/saw; echo more >> app/a.txt; ${HONEST}`;
  const missing = (project) => project.sh('git rev-list --objects --missing=print main | grep "^?" | sort');

  test.for(MODES)('%s a sparse checkout stays sparse, and the commit keeps what is outside it', ([, flags]) => {
    const project = planned([task(1)], { files, worker });
    project.sh('git sparse-checkout init --cone; git sparse-checkout set app');
    project.ok('run', ...flags);
    expect([project.readHome('saw'), project.read('assets/huge.txt')]).toEqual(['app\n', null]);
    expect([tracked(project), project.dirty()]).toEqual([['1.txt', 'app/a.txt', 'assets/huge.txt'], '']);
    expect(project.sh('git sparse-checkout list')).toBe('app');
  });

  test('a file that a task adds outside the sparse folders is committed', () => {
    const project = planned([task(1)], { files, worker: `mkdir docs; echo page > docs/page.md; ${HONEST}` });
    project.sh('git sparse-checkout init --cone; git sparse-checkout set app');
    project.ok('run');
    expect([changed(project), project.dirty()]).toEqual(['1.txt\ndocs/page.md', '']);
  });

  test.for([
    ['there', 'true'],
    ['gone', 'rm -rf ../origin.git'],
  ])('a blobless clone fetches nothing, with its remote %s', ([, prepare]) => {
    const project = planned([task(1)], { files, worker });
    project.sh(`set -e; echo newer > app/a.txt; git commit -qam Newer
      git clone -q --bare . ../origin.git; git -C ../origin.git config uploadpack.allowFilter true
      git clone -q --no-checkout --filter=blob:none "file://$(dirname "$PWD")/origin.git" ../clone
      rm -rf .git app assets; mv ../clone/.git .
      git sparse-checkout init --cone; git sparse-checkout set app; git checkout -q main
      echo idea > notes.md; ${prepare}`);
    const before = missing(project);
    expect(before.split('\n')).toHaveLength(2);
    project.ok('run');
    expect([project.read('app/a.txt'), project.commits()]).toEqual(['newer\nmore\n', ['Newer', 'Task 1']]);
    expect([missing(project), project.readHome('saw')]).toEqual([before, 'app\nnotes.md\n']);
  });
});
