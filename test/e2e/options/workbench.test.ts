import { resolve } from 'node:path';
import { expect, inject, test } from 'vitest';
import { folder, HONEST, planned, task } from '../../support/project.ts';
import { machines } from '../../support/remote.ts';
import { writeFiles } from '../../support/scratch.ts';
import { open } from '../tui/support.ts';
import { install } from './support.ts';

const LIMITED = `#!/bin/sh
[ "$1" = auth ] || cat "${resolve('test/providers/fixtures/claude-limit.jsonl')}"
exit 1
`;

test('tui -j, --fallback and --no-judges steer its run, and the tui keys turn off what the workbench does', async () => {
  const looks = async (tui: object) => {
    const project = planned([task(1), task(2)], {
      config: { tui, worker: { backend: 'claudecode', mode: 'headless' }, verify: { judges: null } },
      worker: `hold $id; ${HONEST}`,
    });
    install(project, { claude: LIMITED });
    const args = ['--start', '-j', '2', '--fallback', 'command', '--no-judges'];
    const app = open(project, { args, env: { TERM_PROGRAM: 'WezTerm' } });
    await Promise.all([project.held('1'), project.held('2')]);
    project.release('1');
    project.release('2');
    const screen = await app.waitFor('COMPLETE');
    expect(project.asked('judge')).toEqual([]);
    const mouse = app.xterm.modes.mouseTrackingMode !== 'none';
    app.press('q');
    await app.exited;
    const sent = app.output();
    return {
      ascii: !/[^\n -~]/.test(screen),
      mouse,
      bell: app.bells() > 0,
      title: /\][02];/.test(sent),
      desktop: sent.includes(']9;cloop'),
    };
  };
  const usual = { ascii: false, mouse: true, bell: true, title: true, desktop: true };
  const opposite = Object.fromEntries(Object.entries(usual).map(([key, value]) => [key, !value]));
  expect(await Promise.all([looks({}), looks(opposite)])).toEqual([usual, opposite]);
});

test('tui --isolate works in a worktree, and --max-iterations bounds supervisor mode', async () => {
  const project = folder({
    replies: { supervise: { action: 'delegate', delegate_task: 'Write it', checks: ['test -f 1.txt'] } },
    worker: `pwd > ~/where; ${HONEST}`,
  });
  project.ok('init', 'Build it', '--skip-clarify');
  const app = open(project, { args: ['--start', '--supervise', '--isolate', '--max-iterations', '1'], cols: 120 });
  await app.waitFor('Reached the iteration limit (1)');
  expect(project.readHome('where')).toContain(`${project.home}/.cloop/`);
});

test("tui --remote-cloop names the program over there, where this shell's provider has no say", async () => {
  const { near, far, installSsh } = machines(HONEST);
  installSsh(`for command; do :; done; exec env -i "${far.login}" "$command"`);
  far.ok('init', 'Build it', '--skip-clarify');
  far.sh('rm ~/bin/cloop');
  writeFiles(far.home, {
    elsewhere: `#!/bin/sh\ntouch ~/used; exec "${process.execPath}" "${inject('cloop')}" "$@"\n`,
  });
  const args = ['--start', '--remote', `box:${far.dir}`, '--remote-cloop', '~/elsewhere'];
  const app = open(near, { args, env: { CLOOP_PROVIDER: 'cursor' } });
  await app.waitFor('COMPLETE');
  expect([far.readHome('used'), far.commits()]).toEqual(['', ['First']]);
});
