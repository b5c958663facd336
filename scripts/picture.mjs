// Runs the built demo in a terminal, and draws the moment when a false claim is caught as docs/demo.svg.
import { mkdtempSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import unicode11 from '@xterm/addon-unicode11';
import headless from '@xterm/headless';
import { spawn } from 'node-pty';
import { svgOf } from './picture.svg.mjs';

const SIZE = { cols: 120, rows: 33 };
const PATIENCE_MS = 120_000;
const DESCRIPTION =
  'The cloop demo: three scripted workers side by side. One claimed that all tests pass; cloop ran them, and it is trying again.';

const SIDE_BY_SIDE = /#1 Count words.*#2 Count sentences.*#3 Reading time/;
/** An early check prints the temporary folder's name, which then scrolls away. */
const NO_PATH = /^(?![\s\S]*(cloop-(picture|demo)|slot-|worktree))/;
const TELLING = [SIDE_BY_SIDE, NO_PATH, /claimed done, but was not/, /│cloop ran my test/];

const fromRoot = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), 'cloop-picture-'));
const xterm = new headless.Terminal({ ...SIZE, allowProposedApi: true });
xterm.loadAddon(new unicode11.Unicode11Addon());
xterm.unicode.activeVersion = '11';

const env = { PATH: process.env.PATH, HOME: scratch, TMPDIR: scratch, LANG: 'C.UTF-8', TERM: 'xterm-256color' };
const demo = spawn(process.execPath, [fromRoot('dist/cloop.js'), 'demo'], { ...SIZE, cwd: scratch, env });
const exited = new Promise((resolve) => demo.onExit(resolve));
demo.onData((data) => xterm.write(data));

function screen() {
  const { active } = xterm.buffer;
  return Array.from({ length: SIZE.rows }, (_, y) => active.getLine(y).translateToString(true)).join('\n');
}

/** Resolves with what `take` makes of the first whole frame that matches every pattern. */
function frameWith(patterns, take = screen) {
  return new Promise((resolve, reject) => {
    const giveUp = () => reject(new Error(`The demo never showed ${patterns.join(' and ')}:\n${screen()}`));
    setTimeout(giveUp, PATIENCE_MS).unref();
    void exited.then(giveUp);
    const listener = xterm.onWriteParsed(() => {
      if (xterm.modes.synchronizedOutputMode) return;
      if (/COMPLETE|FAILED/.test(screen())) return giveUp();
      if (!patterns.every((pattern) => pattern.test(screen()))) return;
      listener.dispose();
      resolve(take());
    });
  });
}

try {
  await frameWith([SIDE_BY_SIDE]);
  // The second task, and its Attempts tab.
  demo.write('j5');
  writeFileSync(fromRoot('docs/demo.svg'), await frameWith(TELLING, () => svgOf(xterm, DESCRIPTION)));
  console.log('Wrote docs/demo.svg');
} finally {
  // Quit, and stop the run if there still is one, so that no host outlives this script.
  demo.write('qs');
  await exited;
  await rm(scratch, { recursive: true, force: true, maxRetries: 10 });
}
