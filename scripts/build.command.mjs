// Builds the command: `main.js`, which holds the code in parts, and the launcher, which compiles those that are asked for.
import { createHash } from 'node:crypto';
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build, transform } from 'esbuild';

const FOR_NODE = { bundle: true, platform: 'node', target: 'node20', logLevel: 'warning' };
const COMPACT = { minifyWhitespace: true, lineLimit: 200 };

/** node-pty is native, and two find their WebAssembly by path. The rest are large, and most commands need none of them. */
const EXTERNAL = ['node-pty', 'node-sqlite3-wasm', 'web-tree-sitter', '@anthropic-ai/sdk', 'openai'];

/** blessed names its own index, and with it every widget, in a function that only its content would call. */
const withoutBlessedIndex = {
  name: 'without-blessed-index',
  setup(build) {
    build.onLoad({ filter: /neo-blessed\/(index|lib\/blessed)\.js$/ }, () => ({ contents: '' }));
  },
};

/** A file imported with `?raw` is text, even if it is JavaScript. */
export const rawText = {
  name: 'raw-text',
  setup(build) {
    build.onLoad({ filter: /\.(cjs|py)$/ }, ({ path, suffix }) =>
      suffix === '?raw' ? { contents: readFileSync(path), loader: 'text' } : undefined,
    );
  },
};

/** Modules that are slow to load, and seldom called by those who import them. Each function loads its module. */
const SELDOM_CALLED = [
  { module: /^string-width$/, by: /./, functions: ['default'] },
  {
    module: /^node:child_process$/,
    by: /node_modules\/commander\/|providers\/process\/identity\.ts$/,
    functions: ['spawn', 'spawnSync'],
  },
];

const untilCalled = {
  name: 'until-called',
  setup(build) {
    const namespace = 'until-called';
    for (const { module, by, functions } of SELDOM_CALLED) {
      build.onResolve({ filter: module }, ({ path, importer, namespace: from }) =>
        from !== namespace && by.test(importer) ? { path, namespace } : undefined,
      );
      build.onLoad({ filter: module, namespace }, ({ path }) => ({
        contents: functions
          .map(
            (name) =>
              `const _${name} = (...args) => require('${path}').${name}(...args); export { _${name} as ${name} };`,
          )
          .join('\n'),
        resolveDir: build.initialOptions.absWorkingDir,
      }));
    }
  },
};

/** esbuild splits only ES modules, and V8 caches only scripts. So each part becomes a function of CommonJS's kind. */
async function asFunction(module) {
  const { code } = await transform(module, { ...COMPACT, format: 'cjs', supported: { 'dynamic-import': false } });
  // esbuild leaves regular expressions as they are, and one wide character would double the size of the source in memory.
  const ascii = code.replace(/[\x80-\uffff]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return `(function (module, require, __filename, __url) { 'use strict'; ${ascii}});\n`;
}

export async function buildCommand(root, outdir) {
  const { outputFiles } = await build({
    ...FOR_NODE,
    ...COMPACT,
    absWorkingDir: root,
    entryPoints: ['src/cli/main.ts'],
    outdir,
    write: false,
    format: 'esm',
    splitting: true,
    external: EXTERNAL,
    loader: { '.md': 'text', '.sh': 'text', '.yaml': 'text' },
    plugins: [rawText, untilCalled, withoutBlessedIndex],
    define: { 'import.meta.url': '__url' },
  });
  const sources = await Promise.all(outputFiles.map(({ text }) => asFunction(text)));
  const parts = {};
  let [start, line] = [0, 0];
  for (const [index, source] of sources.entries()) {
    parts[`./${basename(outputFiles[index].path)}`] = [start, start + source.length, line];
    start += source.length;
    line += source.split('\n').length - 1;
  }
  const bundle = sources.join('');
  writeFileSync(join(outdir, 'main.js'), bundle);

  const id = createHash('sha256').update(bundle).digest('hex').slice(0, 12);
  await build({
    ...FOR_NODE,
    absWorkingDir: root,
    entryPoints: ['src/cli/launcher.ts'],
    outfile: join(outdir, 'cloop.js'),
    format: 'cjs',
    define: { BUILD_ID: `"${id}"`, PARTS: JSON.stringify(parts) },
  });
  writeFileSync(join(outdir, 'package.json'), '{ "type": "commonjs" }\n');
  chmodSync(join(outdir, 'cloop.js'), 0o755);
}
