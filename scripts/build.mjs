// Bundles the command and its web page into dist/, or into the folder given as the first argument.
import { mkdirSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { buildCommand } from './build.command.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));
const outdir = resolve(root, process.argv[2] ?? 'dist');

rmSync(outdir, { recursive: true, force: true });
mkdirSync(outdir, { recursive: true });

const page = build({
  absWorkingDir: root,
  entryPoints: [
    { in: 'src/screens/web/main.tsx', out: 'app' },
    { in: 'src/screens/web/styles/app.css', out: 'app' },
    { in: 'src/screens/web/icon.svg', out: 'icon' },
  ],
  outdir: join(outdir, 'web'),
  bundle: true,
  minify: true,
  format: 'esm',
  target: ['chrome111', 'firefox115', 'safari16.4'],
  loader: { '.svg': 'copy' },
  alias: { 'node:util': './src/screens/web/shims/node-util.ts' },
  logLevel: 'warning',
});

await Promise.all([buildCommand(root, outdir), page]);
