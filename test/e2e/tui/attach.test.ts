import { expect, inject, test } from 'vitest';
import { folder } from '../../support/project.ts';
import { writeFiles } from '../../support/scratch.ts';
import { startTerminal } from '../../support/terminal.ts';
import { waitFor } from '../../support/wait.ts';
import { ATTENTIVE, ONE, open, planned, THREE, tell } from './support.ts';

const workbench = () => [process.execPath, inject('cloop'), 'tui'];

test('a run outlives q d and a closed terminal, is mended and resumed after its host dies, and stops on q s', async () => {
  const project = planned(THREE, { worker: ATTENTIVE });
  const first = open(project, { args: ['--start'] });
  await first.waitFor('working on 1');
  first.type('\rhalf a line');
  await first.waitFor('half a line');
  first.press('ctrl+\\', 'q', 'd');
  expect((await first.exited).code).toBe(0);
  expect(first.screen()).toContain('The run goes on');

  const second = open(project);
  await second.waitFor(/working on 1[\s\S]*half a line/);
  second.hangUp();
  await second.exited;

  const third = open(project);
  await third.waitFor('half a line');
  process.kill(project.status().host_pid, 'SIGKILL');
  await third.waitFor('The host has stopped');
  project.write({ '.cloop/project.json': '{"torn' });
  third.press('enter');
  await third.waitFor(/had to be repaired[\s\S]*project\.json/);
  third.press('enter');
  await tell(third, 1);
  await third.waitFor(/1 First +verified[\s\S]*working on 2/);
  third.press('q', 's');
  expect((await third.exited).code).toBe(0);
  expect(project.status()).toMatchObject({ status: 'paused', plan: { tasks: [{}, { status: 'pending' }, {}] } });
});

test('it attaches to a foreground run', async () => {
  const project = planned(ONE, { worker: ATTENTIVE });
  const run = project.terminal(['run']);
  await run.waitFor('First');
  const app = open(project);
  await tell(app, 1);
  expect((await run.exited).code).toBe(0);
  await app.waitFor(/1 First +verified[\s\S]*No run was going/);
});

/** The workbench under a shell, with a hook for the test to reach into its process by SIGUSR2. */
async function underShell(project, hook, env = {}) {
  const preload = `require('fs').writeFileSync(process.env.HOME + '/pid', String(process.pid));
process.on('SIGUSR2', () => { ${hook} });`;
  writeFiles(project.home, { 'hook.cjs': preload });
  const [node, ...args] = workbench();
  const script = '"$@"; echo "exit $?"; stty -a; read line';
  const argv = ['sh', '-c', script, 'sh', node, '-r', `${project.home}/hook.cjs`, ...args];
  const app = startTerminal(argv, { cwd: project.dir, env: { ...project.env, ...env }, rows: 50 });
  await app.waitFor(/p start|What do you want built/);
  return { app, signal: (name) => process.kill(Number(project.readHome('pid')), name) };
}

test.each([
  ['a crash', 'SIGUSR2', /a bug[\s\S]*exit 1\b/],
  ['a signal', 'SIGTERM', /exit 143/],
])('after %s the main screen, cursor, echo and mouse are restored', async (_, name, farewell) => {
  const { app, signal } = await underShell(folder(), 'throw new Error("a bug")');
  expect(app.xterm.modes).toMatchObject({ mouseTrackingMode: 'drag', bracketedPasteMode: true });
  signal(name);
  await app.waitFor(/\secho\s/);
  expect(app.history()).toMatch(farewell);
  expect(app.xterm.buffer.active.type).toBe('normal');
  expect(app.xterm.modes).toMatchObject({ mouseTrackingMode: 'none', bracketedPasteMode: false, wraparoundMode: true });
  expect(app.output().lastIndexOf('?25h')).toBeGreaterThan(app.output().lastIndexOf('?25l'));
});

test('idle, it runs no timer and draws nothing; with NO_COLOR in the C locale it is plain ASCII', async () => {
  const project = planned(THREE, { worker: ATTENTIVE });
  const hook = `require('fs').writeFileSync(process.env.HOME + '/active', process.getActiveResourcesInfo().join())`;
  const { app, signal } = await underShell(project, hook, { NO_COLOR: '1', LANG: 'C', LC_ALL: 'C' });
  const active = () => {
    signal('SIGUSR2');
    return project.readHome('active');
  };
  await waitFor(() => /^(?!.*(Timeout|Immediate)).+/.test(active()), active);
  const before = app.output().length;
  app.press('~', '?');
  await app.waitFor('Keys');
  expect(
    app
      .output()
      .slice(before)
      .match(/\[\?2026h/g),
  ).toHaveLength(1);
  expect(app.output()).not.toMatch(/[^\0-~]|\[[\d;]*\b[349]\dm/);
});

test('Ctrl+Z gives the shell back until fg, and the window may change size meanwhile', async () => {
  const project = planned(THREE, { worker: ATTENTIVE });
  const app = startTerminal(['sh', '-i'], { cwd: project.dir, env: { ...project.env, PS1: 'prompt> ' } });
  app.type(
    `${workbench()
      .map((word) => `'${word}'`)
      .join(' ')}\r`,
  );
  await app.waitFor('p start');
  app.press('ctrl+z');
  await app.waitFor(/Stopped[\s\S]*prompt>/);
  app.resize(150, 40);
  app.type('fg\r');
  await app.waitFor(/^.{149}╮$/m);
  app.press('j');
  await app.waitFor('#2 Second');
});
