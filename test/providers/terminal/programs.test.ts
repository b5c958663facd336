import { expect, onTestFinished, test, vi } from 'vitest';
import { waitFor } from '../../support/wait.ts';
import { alive, pidsIn, rig, SECRET } from '../process/rig.ts';

test('the last line of a program that prints 20 KB and exits at once is always there', async () => {
  const { panes, sh } = rig();
  const expected = Array.from({ length: 2000 }, (_, line) => `line é ${line + 1}`).join('\n');
  for (let round = 0; round < 15; round++) {
    panes.restartLog('main');
    expect(await sh("seq 1 2000 | sed 's/^/line é /'").exited).toEqual({ exit_code: 0, signal: null });
    expect((await panes.log('main')).text).toBe(expected);
  }
});

test('characters and secrets that are split across reads come out right', async () => {
  const { panes, sh } = rig();
  await sh("printf '\\360\\237'; sleep 0.05; printf '\\230\\200 made-up-'; sleep 0.05; printf 'secret-value s'").exited;
  expect(await panes.terminal('main').tail(1)).toBe('😀 [redacted] s');
  expect(panes.search('main', SECRET)).toEqual([]);
});

test("a program gets the pane's terminal, not the outer one", async () => {
  vi.stubEnv('TMUX', 'outer').stubEnv('COLUMNS', '7').stubEnv('TERM', 'dumb');
  onTestFinished(() => void vi.unstubAllEnvs());
  const { panes, sh } = rig();
  await sh('echo $TERM $COLORTERM $TMUX $CLOOP_WORKER $A $HOME; stty size', { env: { A: 'a', HOME: undefined } })
    .exited;
  expect((await panes.log('main')).text).toBe('xterm-256color truecolor 1 a\n30 100');
});

test('queries are answered, and OSC sequences are passed to their handler', async () => {
  const { panes, sh } = rig();
  const payloads = [];
  panes.terminal('main').onOsc(7501, (payload) => payloads.push(payload));
  await sh("stty raw -echo; printf 'ab\\033]7501;idle\\007\\033[6n'; head -c 6 | tr -d '\\033'").exited;
  expect((await panes.log('main')).text).toBe('ab[1;3R');
  expect(payloads).toEqual(['idle']);
});

test('output that is translated stays out of the pane', async () => {
  const { panes, sh } = rig();
  await sh('printf raw', { onOutput: (data) => panes.terminal('main').print(`${data.toUpperCase()}\nnext`) }).exited;
  expect((await panes.log('main')).text).toBe('RAW\nnext');
});

test('a server that holds the terminal is ended, and the result is kept', async () => {
  const { dir, sh } = rig();
  expect(await sh("trap '' HUP; sleep 120 & echo $! >server; exit 4").exited).toEqual({ exit_code: 4, signal: null });
  expect((await pidsIn(dir, 'server')).filter(alive)).toEqual([]);
});

test('one program runs at a time; input that it never read goes with it', async () => {
  const { panes, sh, shown } = rig();
  const first = sh('stty raw -echo; echo ready; exec sleep 120');
  await shown('ready');
  expect(() => sh('true')).toThrow('already running');
  first.write('x'.repeat(300_000));
  await first.end();
  expect(await first.exited).toEqual({ exit_code: null, signal: 15 });

  const second = sh('read line; echo "got $line"');
  first.write('late\r');
  second.write('own\r');
  await second.exited;
  expect(await panes.terminal('main').tail(1)).toBe('got own');
});

test('a large paste arrives whole', async () => {
  const { sh, shown } = rig();
  const program = sh('stty raw -echo; echo ready; head -c 100000 | wc -c');
  await shown('ready');
  program.write('é'.repeat(50_000));
  await shown('100000');
  expect((await program.exited).exit_code).toBe(0);
});

test.each([
  ['is ended', 'sleep 120'],
  ['leaves it', "read _; printf '\\033[?1049l'"],
  ['wipes it and leaves', "read _; printf '\\033[2J\\033[?1049l'"],
])('what the alternate screen showed is kept when the program %s', async (how, ending) => {
  const { panes, sh, shown } = rig();
  panes.say('main', 'before');
  const program = sh(`printf '\\033[?1049h\\033[H\\033[1mtitle\\033[m\\033[3;3Hbody'; ${ending}`);
  await shown('body');
  if (how === 'is ended') await program.end();
  else program.write('\r');
  await program.exited;
  panes.say('main', 'after');
  const { text, styled } = await panes.log('main');
  expect(text).toBe('before\ntitle\n\n  body\nafter');
  expect(styled).toContain('\x1b[1mtitle\x1b[0m');
});

test('a flood leaves a bounded scrollback and log', async () => {
  const { panes, sh } = rig();
  await sh(`yes '${'x'.repeat(90)}' | head -n 30000; echo last`).exited;
  const { styled } = await panes.log('main');
  expect(styled.length).toBeGreaterThan(250_000);
  expect(styled.length).toBeLessThanOrEqual(256 * 1024);
  expect(styled.endsWith('x\nlast')).toBe(true);
  const frames = [];
  panes.watch('main', { cols: 100, rows: 30, top: null, typing: false }, (frame) => frames.push(frame));
  const { tail, oldest } = await waitFor(() => frames[0]);
  expect([tail - oldest, tail]).toEqual([5000, 30_002 - 30]);
});

test('removing a pane ends its program, even an interactive shell', async () => {
  const { dir, panes, sh } = rig();
  sh('exec sh -i').write('echo $$ >shell\r');
  const [shell] = await pidsIn(dir, 'shell');
  await panes.remove('main');
  expect([alive(shell), panes.has('main')]).toEqual([false, false]);
});
