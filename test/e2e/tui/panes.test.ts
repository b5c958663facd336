import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { isAlive } from '../../support/project.ts';
import { waitFor } from '../../support/wait.ts';
import { ATTENTIVE, ONE, open, planned, THREE } from './support.ts';

const installed = (program) => spawnSync('sh', ['-c', `command -v ${program}`]).status === 0;

test('every byte but Ctrl+\\ goes to the worker, as its modes ask, and its size follows the window', async () => {
  const worker = `stty raw -echo; printf '\\033[?1h\\033[?2004h\\033[?1000h\\033[?1006h\\033[38;2;215;119;87mready\\033[0m'
(while sleep 0.05; do stty size < /dev/tty > "$HOME/size"; done) &
exec cat > "$HOME/typed"`;
  const project = planned(ONE, { worker });
  const app = open(project, { args: ['--start'] });
  await app.waitFor('ready');
  const at = app.find('ready');
  expect(app.cell(at.x, at.y).getFgColor()).toBe(0xd77757);
  app.press('enter', 'q', 'ctrl+c', 'up', 'tab');
  await app.waitFor('Typing to #1');
  expect(app.cursor()).toEqual({ x: at.x + 5, y: at.y });
  app.paste('a\nb');
  for (const byte of Buffer.from('日🚀')) app.type(Buffer.of(byte));
  app.click(at);
  app.press('escape');
  const row = at.y - app.find('┏').y;
  const expected = `q\x03\x1bOA\t\x1b[200~a\rb\x1b[201~日🚀\x1b[<0;1;${row}M\x1b[<0;1;${row}m\x1b`;
  await waitFor(
    () => project.readHome('typed') === expected,
    () => JSON.stringify(project.readHome('typed')),
  );

  app.press('ctrl+\\', 'z');
  await waitFor(() => project.readHome('size') === '19 78\n');
  app.resize(100, 30);
  await waitFor(() => project.readHome('size') === '25 98\n');
  app.resize(40, 10);
  await app.waitFor('too small');
  app.resize(80, 24);
  await app.waitFor('unzoom');
  expect(project.readHome('typed')).toBe(expected);
});

test('a pane scrolls back, is searched and follows again; a last line is kept, and can be reopened', async () => {
  const worker = `seq -f 'line %g' 1 300\n${ATTENTIVE}\nseq -f 'a burst of output, line %g' 1 800; echo the very end`;
  const project = planned([{ title: 'First' }], { worker });
  const app = open(project, { args: ['--start'] });
  await app.waitFor('working on 1');
  app.wheel('up', app.find('working on 1'));
  await app.waitFor('↑ 3 lines');
  app.press('tab', 'pageup');
  app.type('/line 12\r');
  await app.waitFor(/line 129 [\s\S]*match 11 of 11/);
  app.press('n');
  await app.waitFor(/line 12 [\s\S]*match 1 of 11/);
  app.press('f');
  await app.waitFor('working on 1');
  app.press('enter', 'enter');
  await app.waitFor('COMPLETE');
  app.press('t');
  await app.waitFor('the very end');
  const host = project.status().host_pid;
  app.press('q');
  await waitFor(() => !isAlive(host), 'the idle host to leave');

  const later = open(project);
  await later.waitFor('COMPLETE');
  later.press('t');
  await later.waitFor('the very end');
});

test.runIf(installed('vim') && installed('less'))('vim and less work in a shell pane', async () => {
  const project = planned(THREE, { worker: ATTENTIVE });
  const app = open(project, { env: { SHELL: '/bin/sh' } });
  await app.waitFor('p start');
  app.press('!');
  app.type('vim -u NONE -N -n --cmd "set ai enc=utf-8" notes.txt\r');
  await app.waitFor('[New');
  app.type('i  日本語');
  app.press('left', 'x', 'end');
  app.paste('\none\ntwo');
  await app.waitFor(/┃ {2}日本x語 +┃\n┃one +┃\n┃two/);
  app.type('\x1b:wq\r');
  await app.waitForGone('┃~');
  app.type('seq 100 199 | less\r');
  await app.waitFor(/┃100 [\s\S]*┃:/);
  app.press('down');
  app.wheel('down', app.find('105'));
  await app.waitFor(/┓\n┃104 /);
  app.press('q');
  await app.waitForGone('┃104');
  app.type('exit\r');
  await app.waitFor('the keyboard is back');
  expect(project.read('notes.txt')).toBe('  日本x語\none\ntwo\n');

  app.press('!', 'ctrl+\\', 'X');
  await app.waitFor('[Details]');
});

test('nothing that a plan or a worker says steers the terminal', async () => {
  const title = '{red-fg}<b>日本🚀\x1b[31m\x1b]0;planned\x07 end';
  const worker = `printf '\\033]52;c;c2VjcmV0\\007\\033]0;hijacked\\007'
printf '\\346\\227'; sleep 0.1; printf '\\245\\346\\234\\254 e\\314\\201\\n'\n${ATTENTIVE}`;
  const app = open(planned([{ title }], { worker }), { args: ['--start'] });
  await app.waitFor('working on 1');
  expect(app.screen().match(/\{red-fg\}<b>日本🚀 end/g).length).toBeGreaterThanOrEqual(2);
  expect(app.screen()).toContain('│日本 e\u0301');
  for (const text of ['{red-fg}', '│日本']) expect(app.cell(79, app.find(text).y).getChars()).toBe('│');
  expect(app.output()).not.toMatch(/\]52|hijacked|planned/);

  app.paste('q\nd\ns\n');
  await app.waitFor('the paste was ignored');
  expect(app.screen()).toContain('running');
});
