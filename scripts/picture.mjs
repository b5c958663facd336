// Runs the built demo in a terminal, and draws the moment when a false claim is caught as docs/demo.svg.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import unicode11 from '@xterm/addon-unicode11';
import headless from '@xterm/headless';
import { spawn } from 'node-pty';
import { svgOf } from './picture.svg.mjs';

const SIZE = { cols: 120, rows: 36 };
const PATIENCE_MS = 120_000;
const DESCRIPTION =
  'The cloop demo: three scripted workers side by side. One claimed that all tests pass; cloop ran them, and it is trying again.';

/** Three workers side by side, and the second one's attempt refused. */
const TELLING = [/#1 Count words.*#2 Count sentences.*#3 Reading time/, /claimed done, but was not/, /I forgot/];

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
      if (xterm.modes.synchronizedOutputMode || !patterns.every((pattern) => pattern.test(screen()))) return;
      listener.dispose();
      resolve(take());
    });
  });
}

try {
  await frameWith([TELLING[0]]);
  // The second task, and its Attempts tab.
  demo.write('j5');
  writeFileSync(fromRoot('docs/demo.svg'), await frameWith(TELLING, () => svgOf(xterm, DESCRIPTION)));
  console.log('Wrote docs/demo.svg');
} finally {
  // Quit, and stop the run if there still is one, so that no host outlives this script.
  demo.write('qs');
  await exited;
  rmSync(scratch, { recursive: true, force: true, maxRetries: 10 });
}
