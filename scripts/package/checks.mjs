// What an installation must be able to do. A `user` is the options to start a process with: cwd, env, uid and gid.
import assert from 'node:assert/strict';
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, realpathSync, statSync } from 'node:fs';
import { createRequire, isBuiltin } from 'node:module';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { stripVTControlCharacters } from 'node:util';
import pty from 'node-pty';

const PATIENCE_MS = 180_000;

/** Takes the folder that holds the command, and gives the installed dist/. */
export function checkContents(commands) {
  const dist = dirname(realpathSync(join(commands, 'cloop')));
  const read = (file) => readFileSync(join(dist, file), 'utf8');
  const { dependencies = {} } = JSON.parse(read('../package.json'));
  assert.deepEqual(Object.keys(dependencies), [], 'dist/ holds every library, so they belong in devDependencies');

  const load = createRequire(join(dist, 'main.js'));
  const required = [...read('main.js').matchAll(/\brequire\(\s*"([^"]+)"\s*\)/g)].map(([, name]) => name);
  const leftOut = required.filter((name) => !isBuiltin(name) && !name.startsWith('./'));
  assert(leftOut.includes('node-pty'), 'the libraries that main.js requires could not be read from it');
  for (const name of leftOut) {
    assert(load.resolve(name).startsWith(dist), `${name} is missing from scripts/package/libraries.mjs`);
    load(name);
  }

  for (const name of [...leftOut, 'neo-blessed', 'xstate', 'preact', '@xterm/xterm']) {
    assert(read('LICENCES.txt').includes(`=\n${name} `), `the licence of ${name} is missing`);
  }
  for (const system of ['darwin-arm64', 'darwin-x64']) {
    const { mode } = statSync(join(dist, 'node_modules/node-pty/prebuilds', system, 'spawn-helper'));
    assert(mode & 0o001, `on ${system} no terminal would start, as spawn-helper is not executable`);
  }
  return dist;
}

/** Gives the demo's project. */
export function checkDemo(user) {
  const { status, stdout, stderr, error } = spawnSync('cloop', ['demo'], {
    ...user,
    encoding: 'utf8',
    timeout: PATIENCE_MS,
  });
  assert.equal(status, 0, `cloop demo failed: ${error ?? stdout + stderr}`);
  const project = stderr.match(/git -C (.+) log/)[1];
  const committed = execFileSync('git', ['ls-tree', '-r', 'HEAD'], { ...user, cwd: project, encoding: 'utf8' });
  assert.match(committed, /test\/summary\.test\.js/, "the demo's last task was not committed");
  return project;
}

export async function checkDashboard(user, project) {
  const options = { ...user, cwd: project, stdio: ['ignore', 'pipe', 'pipe'], timeout: PATIENCE_MS };
  const server = spawn('cloop', ['ui', '--port', '0', '--no-browser'], options);
  let complaints = '';
  server.stderr.on('data', (chunk) => (complaints += chunk));
  const closed = once(server, 'close');
  try {
    const [address] = await Promise.race([once(createInterface(server.stdout), 'line'), closed]);
    assert(URL.canParse(address), `cloop ui gave no address: ${complaints}`);
    const welcome = await fetch(address, { redirect: 'manual' });
    const cookie = welcome.headers.get('set-cookie').split(';')[0];
    const get = (path) => fetch(new URL(path, address), { headers: { cookie } });
    const page = await (await get('/')).text();
    const assets = [...page.matchAll(/(?:src|href)="([^"]+)"/g)].map(([, path]) => path);
    assert(assets.length >= 3, `the page names no script, style or icon:\n${page}`);
    for (const path of assets) {
      const response = await get(path);
      assert(response.ok && (await response.text()), `the dashboard does not serve ${path}`);
    }
  } finally {
    server.kill();
    await closed;
  }
}

/** In a terminal the demo opens the workbench, which a plain run never loads. */
export async function checkWorkbench(user) {
  const terminal = pty.spawn('cloop', ['demo'], { ...user, name: 'xterm-256color', cols: 140, rows: 40 });
  const deadline = setTimeout(() => terminal.kill(), PATIENCE_MS);
  let shown = '';
  const watching = terminal.onData((data) => {
    shown += data;
    if (!/COMPLETE|FAILED/.test(shown)) return;
    watching.dispose();
    // Quit, and stop the run if there still is one.
    terminal.write('qs');
  });
  const { exitCode, signal } = await new Promise((resolve) => terminal.onExit(resolve));
  clearTimeout(deadline);
  const ending = stripVTControlCharacters(shown).slice(-2000);
  assert(exitCode === 0 && !signal && shown.includes('COMPLETE'), `the demo failed in the workbench:\n${ending}`);
}
