// Makes dist/ a whole installation. npm runs this after `npm ci`, before packing, and when it installs from git.
import { execFileSync } from 'node:child_process';
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = realpathSync(fileURLToPath(new URL('..', import.meta.url)));
const dist = join(root, 'dist');
const { env } = process;

/** Output goes to stderr, since `npm pack` gives its answer on stdout. */
const run = (file, ...args) => execFileSync(file, args, { cwd: root, stdio: ['ignore', 2, 2] });

/**
 * For `npm install -g git+…`, npm runs `npm install` in a temporary clone and leaves `--global` on. That puts a link
 * to the clone where the package is about to be unpacked, and the clone is then deleted.
 */
function undoLinkToClone() {
  if (!env._PACOTE_NO_PREPARE_ || !env.npm_config_global_prefix) return;
  const installed = join(env.npm_config_global_prefix, 'lib', 'node_modules', env.npm_package_name);
  if (!existsSync(installed) || !lstatSync(installed).isSymbolicLink() || realpathSync(installed) !== root) return;
  unlinkSync(installed);
  mkdirSync(installed);
}

/** The same mistake leaves the clone without its libraries. The flags undo what the outer npm hands down. */
function installLibraries() {
  if (existsSync(join(root, 'node_modules', 'esbuild'))) return;
  const here = ['--global=false', '--location=project', '--dry-run=false', '--prefix', root];
  run('npm', 'ci', ...here, '--include=dev', '--include=optional', '--ignore-scripts', '--no-audit', '--no-fund');
}

undoLinkToClone();
installLibraries();
run(process.execPath, 'scripts/build.mjs', dist);

// These need esbuild, which may only just have arrived.
const { shipLibraries } = await import('./package/libraries.mjs');
const { writeLicences } = await import('./package/licences.mjs');
await shipLibraries(root, dist);
await writeLicences(root, dist);
