// Installs cloop in each documented way, outside the checkout and with no compiler on PATH, and uses what was installed.
// It installs the working tree as it is, committed or not. Arguments pick some of the ways by name.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { checkContents, checkDashboard, checkDemo, checkWorkbench } from './package/checks.mjs';

/** All that npm, git and cloop get to see. Apart from the first two, these are POSIX utilities. */
const PROGRAMS =
  'npm git sh awk basename cat cksum cp cut dirname env find grep mkdir mv ps rm sed sleep stty uname'.split(' ');
const LARGEST_TARBALL = 5_000_000;
const NOBODY = { uid: 65534, gid: 65534 };

const root = fileURLToPath(new URL('..', import.meta.url));
const scratch = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'cloop-install-')));
const run = (cwd, file, args, env) => execFileSync(file, args, { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trim();

function folder(...names) {
  const path = join(scratch, ...names);
  fs.mkdirSync(path, { recursive: true });
  return path;
}

function barePath() {
  const bin = folder('bin');
  fs.symlinkSync(process.execPath, join(bin, 'node'));
  for (const name of PROGRAMS) fs.symlinkSync(run(root, 'sh', ['-c', `command -v ${name}`]), join(bin, name));
  return bin;
}

function snapshot() {
  const source = folder('source');
  const files = run(root, 'git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard']).split('\0');
  for (const file of files.filter((each) => each && fs.existsSync(join(root, each)))) {
    fs.cpSync(join(root, file), join(source, file));
  }
  const env = { PATH: process.env.PATH, HOME: scratch };
  const git = (...args) =>
    run(source, 'git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], env);
  git('init', '--quiet');
  git('add', '--all');
  git('commit', '--quiet', '--message', 'Snapshot');
  return source;
}

/** It keeps the user's registry and cache, and forgets which project `npm run` was started in. */
function npm(cwd, ...args) {
  const inherited = Object.entries(process.env).filter(([name]) => !/^npm_(package|config_(\w+_)?prefix)/.test(name));
  const flags = ['--prefer-offline', '--no-audit', '--no-fund', '--loglevel=error'];
  return run(cwd, 'npm', [...args, ...flags], { ...Object.fromEntries(inherited), PATH: bin });
}

function installGlobally(prefix, what) {
  npm(scratch, 'install', '--global', '--prefix', prefix, what);
  return join(prefix, 'bin');
}

/** Someone with an empty home, and `cloop` on their PATH. */
function userOf(commands, identity = {}) {
  const home = fs.mkdtempSync(join(scratch, 'home-'));
  if (identity.uid) fs.chownSync(home, identity.uid, identity.gid);
  const env = { HOME: home, TMPDIR: home, PATH: [commands, bin].join(delimiter), LANG: 'C.UTF-8' };
  return { cwd: home, env, ...identity };
}

/** Permissions do not hold root back, so root hands over to another user, who may not reach root's own Node. */
function readerOf(prefix) {
  const commands = join(prefix, 'bin');
  const isRoot = process.getuid() === 0;
  const outOfReach = isRoot && spawnSync(process.execPath, ['--version'], NOBODY).status !== 0;
  if (outOfReach) fs.copyFileSync(process.execPath, join(commands, 'node'));
  run(scratch, 'chmod', ['-R', 'a+rX,a-w', prefix]);
  return userOf(commands, isRoot ? NOBODY : {});
}

const WAYS = {
  /** Into a prefix that its user cannot write to, as after `sudo npm install -g`. */
  async tarball() {
    const tarball = join(source, npm(source, 'pack').split('\n').at(-1));
    assert(fs.statSync(tarball).size < LARGEST_TARBALL, `${tarball} has grown past ${LARGEST_TARBALL} bytes`);
    const prefix = folder('tarball');
    checkContents(installGlobally(prefix, tarball));
    const user = readerOf(prefix);
    await checkDashboard(user, checkDemo(user));
    await checkWorkbench(user);
    assert(fs.readdirSync(join(user.cwd, '.cache', 'cloop')).length > 0, "no code cache in the user's home");
  },

  async git() {
    const project = folder('project');
    fs.writeFileSync(join(project, 'package.json'), '{ "private": true }\n');
    npm(project, 'install', address);
    const commands = join(project, 'node_modules', '.bin');
    checkContents(commands);
    checkDemo(userOf(commands));
  },

  /** The second time is an upgrade, which must leave nothing of the first. */
  async 'global-git'() {
    const prefix = folder('global');
    const commands = installGlobally(prefix, address);
    const outdated = join(checkContents(commands), 'outdated');
    fs.writeFileSync(outdated, '');
    checkContents(installGlobally(prefix, address));
    assert(!fs.existsSync(outdated), 'the upgrade left the earlier installation in place');
    checkDemo(userOf(commands));
  },
};

fs.chmodSync(scratch, 0o755);
const bin = barePath();
const source = snapshot();
const address = `git+${pathToFileURL(source)}`;
try {
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(WAYS)) {
    assert(Object.hasOwn(WAYS, name), `There is no way called ${name}. Pick from: ${Object.keys(WAYS).join(', ')}`);
    await WAYS[name]();
    console.log(`${name}: installed, and the demo ran to the end on Node ${process.version}`);
  }
} finally {
  run(scratch, 'chmod', ['-R', 'u+w', scratch]);
  // The workbench's host may still be leaving.
  await rm(scratch, { recursive: true, force: true, maxRetries: 10 });
}
