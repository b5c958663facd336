/** Whole runs in containers and on Nomad, through the built command. */
import { execFileSync } from 'node:child_process';
import { describe, expect, inject, test } from 'vitest';
import { FIXED, joins, lowers, SLUG, SUITE, tests, writes } from '../e2e/proof/slug.ts';
import { task } from '../support/project.ts';
import { waitFor } from '../support/wait.ts';
import { BOXED, boxedProject, liveBoxes } from './support.ts';

const noBoxes = () => waitFor(async () => (await liveBoxes()).length === 0, 'every box to end', 60_000);

describe.for(BOXED)('%s', (kind) => {
  /** True only where the user's home cannot be seen. */
  const inBox = (home: string) => `test ! -e '${home}/.gitconfig'`;

  test('the set-up, the worker, the checks and the hooks all run in the box, and a fix is proven there', async () => {
    const project = boxedProject(kind, [{ id: 1, title: 'Lower it' }], {
      files: {
        '.gitignore': 'node_modules\n.env\n',
        'src/slug.js': SLUG,
        'test/slug.test.js': tests(joins),
        'notes.md': 'Old\n',
      },
      env: { HOST_ONLY: 'kept-at-home' },
    });
    const away = `${inBox(project.home)} && test -z "$HOST_ONLY"`;
    project.ok(
      'config',
      'set',
      'worktree.setup',
      `${away} && mkdir -p node_modules/dep && echo real > node_modules/dep/index.js`,
    );
    project.ok(
      'config',
      'set',
      'verify.commands',
      `${away} && grep -q real node_modules/dep/index.js && grep -qx A=1 .env`,
      SUITE,
    );
    project.ok('env', 'set', 'GIVEN', 'made-up-given');
    project.write({
      '.env': 'A=1\n',
      'notes.md': 'Mine\n',
      '.git/hooks/pre-commit': `#!/bin/sh\n${away} && git diff --cached --name-only | grep -q slug.js\n`,
      '.git/hooks/commit-msg': '#!/bin/sh\necho "Hooked: yes" >> "$1"\n',
    });
    project.script(`${away} && test "$GIVEN" && grep -q Mine notes.md && git status --short | grep -q notes || exit 1
echo patched > node_modules/dep/index.js; echo B=2 > .env
${writes({ 'src/slug.js': FIXED, 'test/slug.test.js': tests({ ...joins, ...lowers }) })}`);

    project.ok('run', '--no-heal');
    expect(project.tasks()).toMatchObject([
      { proof: 'verified', evidence: expect.stringMatching(/^1 test red → green, 1 still passes, \d of/) },
    ]);
    expect(project.sh('git log -1 --format="%an %B" --name-only')).toMatch(
      /^Test Lower it[\s\S]*Hooked: yes\s+src\/slug.js\ntest\/slug.test.js$/,
    );
    expect([project.dirty(), project.read('.env')]).toEqual(['M notes.md', 'A=1\n']);
    project.ok('verify');
    await noBoxes();
  });

  test("a hook's refusal, and a program that the box lacks, are told as such", () => {
    const project = boxedProject(kind, [task(1)]);
    project.write({ '.git/hooks/pre-commit': '#!/bin/sh\n! git diff --cached --name-only | grep 1.txt\n' });
    expect(project.exits(1, 'run', '--no-heal').all).toContain('commit hook rejected');
    project.ok('config', 'set', 'command.worker', 'no-such-agent');
    expect(project.exits(1, 'run', '--retry-failed').all).toContain(
      'no-such-agent is not installed where the work runs',
    );
    expect(project.exits(2, 'run', '--in-place').all).toContain('needs a workspace');
  });

  test('a killed host leaves no box, and the next run goes on from the saved files', async () => {
    const project = boxedProject(kind, [task(1, { checks: ['grep -q half 1.txt'] })], {
      worker:
        'test -e half.txt && { cat half.txt > 1.txt; exit; }; echo half > half.txt; while sleep 1; do echo .; done',
    });
    const run = project.start('run');
    await waitFor(
      () => project.sh('cat ~/.cloop/projects/*/worktrees/slot-0/half.txt 2>/dev/null || :'),
      'the saved work',
      90_000,
    );
    run.signal('SIGKILL');
    await noBoxes();
    project.ok('run');
    expect(project.tasks()).toMatchObject([{ proof: 'verified', attempts: 1 }]);
  });
});

describe('containers', () => {
  test('the image can come from devcontainer.json, and the network can be cut', () => {
    const reach = `node -e "fetch('${inject('engines').env.NOMAD_ADDR}').then(() => console.log('online'), () => console.log('offline'))"`;
    for (const [network, seen] of [
      [true, 'online'],
      [false, 'offline'],
    ]) {
      const project = boxedProject('container', [task(1)], {
        files: { '.devcontainer/devcontainer.json': '\uFEFF{ // Ours\n"image": "localhost/cloop-test", }' },
        config: { executor: { image: '', network } },
        worker: `{ cat /etc/place; ${reach}; } > 1.txt`,
      });
      project.ok('run');
      expect(project.read('1.txt')).toBe(`image\n${seen}\n`);
    }
  });

  test.for([
    [{ program: 'no-such-engine' }, 'no-such-engine is not installed'],
    [{ image: 'localhost/absent' }, 'podman pull localhost/absent'],
    [{ image: '' }, 'cloop config set executor.image'],
  ])('with %j the run stops, and nothing runs here instead', ([executor, remedy]) => {
    const project = boxedProject('container', [task(1)], { config: { executor } });
    expect(project.exits(1, 'run').all).toContain(remedy);
    expect(project.status().plan.tasks).toMatchObject([{ status: 'pending', steps: [] }]);
  });

  test('a container that is killed under a check passes nothing, and costs no attempt', async () => {
    const check = 'test -f 1.txt && if test -e /tmp/worked-here; then sleep 7005; fi';
    const project = boxedProject('container', [task(1, { checks: [check] })], {
      worker: 'touch 1.txt /tmp/worked-here',
    });
    const run = project.start('run');
    await waitFor(
      () => execFileSync('ps', ['-eo', 'args'], { encoding: 'utf8' }).includes('\nsleep 7005'),
      'the check',
      90_000,
    );
    execFileSync('podman', ['kill', ...(await liveBoxes())]);
    expect(await run.exited, run.output()).toBe(0);
    expect(run.output()).toContain('goes on in another');
    expect(project.tasks()).toMatchObject([{ proof: 'verified', attempts: 1 }]);
  });
});
