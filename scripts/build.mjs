// Bundles the command and its web page into dist/, or into the folder given as the first argument.
import { chmodSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));
const outdir = resolve(root, process.argv[2] ?? 'dist');

rmSync(outdir, { recursive: true, force: true });
const command = build({
  absWorkingDir: root,
  entryPoints: { cloop: 'src/cli/main.ts' },
  outdir,
  bundle: true,
  // Each lazy import becomes a chunk, so a command loads only what it uses.
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  // node-pty is native, blessed finds its widgets and terminfo by path, and so does SQLite its WebAssembly.
  external: ['node-pty', 'neo-blessed', 'node-sqlite3-wasm'],
  loader: { '.md': 'text', '.sh': 'text', '.yaml': 'text' },
  // Bundled CommonJS packages still call require() for Node's own modules, and one hashes __filename.
  define: { __filename: 'import.meta.url' },
  banner: {
    js: "import { createRequire as __require__ } from 'node:module'; const require = __require__(import.meta.url);",
  },
  logLevel: 'warning',
});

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

await Promise.all([command, page]);
chmodSync(join(outdir, 'cloop.js'), 0o755);
