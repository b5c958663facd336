// npm run bench -- [--quick] [--no-peer] [ROW...]
//
// Builds cloop, installs the peer, and measures both in a network namespace with only loopback and an empty environment.
import { spawnSync } from 'node:child_process';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { ROWS, USUAL_ROWS } from './rows/index.mjs';
import { installPeer } from './support/peer.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));
const env = { PATH: [dirname(process.execPath), process.env.PATH, '/usr/sbin', '/sbin'].join(delimiter) };

function refuse(message) {
  console.error(message);
  process.exit(2);
}

function sealed(argv, options) {
  const flags = process.getuid() === 0 ? '-n' : '-rn';
  return spawnSync('unshare', [flags, 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh', ...argv], options);
}

function readArguments() {
  const usage = `Usage: npm run bench -- [--quick] [--no-peer] [${Object.keys(ROWS).join('|')}]...`;
  const options = { quick: { type: 'boolean' }, 'no-peer': { type: 'boolean' } };
  const { values, positionals } = parseArgs({ options, allowPositionals: true, strict: false });
  const unknown = [
    ...Object.keys(values).filter((flag) => !(flag in options)),
    ...positionals.filter((name) => !(name in ROWS)),
  ];
  if (unknown.length > 0) refuse(`There is no "${unknown[0]}".\n${usage}`);
  const rows = positionals.length > 0 ? positionals : USUAL_ROWS;
  return { rows, quick: values.quick === true, withPeer: !values['no-peer'] };
}

const { rows, quick, withPeer } = readArguments();
if (process.platform !== 'linux') refuse('The benchmark reads /proc, so it runs only on Linux.');
if (rows.some((row) => row === 'flood' || row === 'redraw') && spawnSync('tmux', ['-V']).status !== 0)
  refuse('The flood and redraw rows need tmux. Install it.');
if (withPeer && sealed(['true'], { env }).status !== 0) {
  refuse('The peer runs only in a network namespace, which takes unshare and ip. To do without it, add --no-peer.');
}

const build = join(root, '.build', 'bench');
if (spawnSync(process.execPath, [join(root, 'scripts', 'build.mjs'), build], { stdio: 'inherit' }).status !== 0) {
  refuse('cloop could not be built.');
}
const setting = { rows, quick, cloop: join(build, 'cloop.js'), peer: withPeer ? installPeer() : null };
const argv = [process.execPath, join(root, 'bench', 'measure.mjs'), JSON.stringify(setting)];
const options = { env, stdio: 'inherit' };
const { status } = withPeer ? sealed(argv, options) : spawnSync(argv[0], argv.slice(1), options);
process.exit(status ?? 1);
