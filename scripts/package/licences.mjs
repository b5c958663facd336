// Writes dist/LICENCES.txt: the licence of every library whose code is in the package.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { rawText } from '../build.command.mjs';
import { COPIED } from './libraries.mjs';

const HEADING = 'cloop contains the libraries below, each under its own licence.';

export async function writeLicences(root, dist) {
  const notices = (await libraryFolders(root)).map((folder) => noticeOf(join(root, folder)));
  writeFileSync(join(dist, 'LICENCES.txt'), `${[HEADING, ...new Set(notices)].join(`\n\n${'='.repeat(80)}\n`)}\n`);
}

/** Follows the imports of the command and of the page. */
async function libraryFolders(root) {
  const copied = Object.keys(COPIED);
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: ['src/cli/main.ts', 'src/screens/web/main.tsx', 'src/screens/web/styles/app.css'],
    outdir: 'unwritten',
    write: false,
    metafile: true,
    bundle: true,
    format: 'esm',
    platform: 'node',
    external: copied,
    loader: { '.md': 'empty', '.sh': 'empty', '.yaml': 'empty', '.svg': 'empty' },
    plugins: [rawText],
    logLevel: 'error',
  });
  const imported = Object.keys(metafile.inputs).flatMap(
    (path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [],
  );
  return [...new Set([...imported, ...copied.map((name) => `node_modules/${name}`)])].sort();
}

function noticeOf(folder) {
  const read = (file) => readFileSync(join(folder, file), 'utf8').trim();
  const { name, version, license, author, repository } = JSON.parse(read('package.json'));
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && /^(licen[cs]e|copying|notice)/i.test(entry.name))
    .map((entry) => read(entry.name));
  const origin = [author?.name ?? author, repository?.url ?? repository].filter(Boolean).join(', ');
  const pointer = `Its package carries no licence text. It comes from: ${origin}`;
  return [`${name} ${version} (${license})`, ...(texts.length > 0 ? texts : [pointer])].join('\n\n');
}
