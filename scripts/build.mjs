// Bundles the command and its web page into dist/, or into the folder given as the first argument.
import { createHash } from 'node:crypto';
import { chmodSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));
const outdir = resolve(root, process.argv[2] ?? 'dist');

rmSync(outdir, { recursive: true, force: true });
const forNode = {
  absWorkingDir: root,
  bundle: true,
  format: 'cjs',
  platform: 'node',
  target: 'node20',
  logLevel: 'warning',
};

/** string-width takes longer to evaluate than any other module, and plain text never needs its one function. */
const untilCalled = {
  name: 'until-called',
  setup(build) {
    const namespace = 'until-called';
    build.onResolve({ filter: /^string-width$/ }, (from) =>
      from.namespace === namespace ? undefined : { path: from.path, namespace },
    );
    build.onLoad({ filter: /./, namespace }, ({ path }) => ({
      contents: `export default (...args) => require('${path}').default(...args);`,
      resolveDir: root,
    }));
  },
};

async function buildCommand() {
  const main = join(outdir, 'main.js');
  await build({
    ...forNode,
    entryPoints: ['src/cli/main.ts'],
    outfile: main,
    // A lazy import stays lazy: its module is in the bundle, and is evaluated only when it is asked for.
    supported: { 'dynamic-import': false },
    // node-pty is native, blessed finds its widgets and terminfo by path, and so does SQLite its WebAssembly.
    // The rest are large, and most commands need none of them.
    external: ['node-pty', 'neo-blessed', 'node-sqlite3-wasm', '@anthropic-ai/sdk', 'openai'],
    loader: { '.md': 'text', '.sh': 'text', '.yaml': 'text' },
    plugins: [untilCalled],
    minifyWhitespace: true,
    lineLimit: 200,
    // The launcher calls this function.
    banner: {
      js: "(function (require, __filename) { 'use strict'; const __url = require('node:url').pathToFileURL(__filename).href;",
    },
    footer: { js: '})' },
    define: { 'import.meta.url': '__url' },
  });
  // esbuild leaves regular expressions as they are, and one wide character would double the size of the source in memory.
  const ascii = readFileSync(main, 'utf8').replace(
    /[\x80-\uffff]/g,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  writeFileSync(main, ascii);
  const id = createHash('sha256').update(ascii).digest('hex').slice(0, 12);
  await build({
    ...forNode,
    entryPoints: ['src/cli/launcher.ts'],
    outfile: join(outdir, 'cloop.js'),
    define: { BUILD_ID: `"${id}"` },
  });
  writeFileSync(join(outdir, 'package.json'), '{ "type": "commonjs" }\n');
  chmodSync(join(outdir, 'cloop.js'), 0o755);
}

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

await Promise.all([buildCommand(), page]);
