// Puts the libraries that the bundle leaves out into dist/node_modules, where Node finds them first. The package then
// has no dependencies to fetch and no install script to run, and is a fraction of their size.
import { cpSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { build } from 'esbuild';

const GRAMMARS = ['javascript', 'typescript', 'tsx', 'python', 'go', 'rust', 'bash', 'ruby', 'java', 'c-sharp', 'php'];

/** These find their own files by path, so the parts that Linux and macOS use are copied as they are. */
export const COPIED = {
  'node-pty': ['lib', 'prebuilds/linux-x64', 'prebuilds/linux-arm64', 'prebuilds/darwin-x64', 'prebuilds/darwin-arm64'],
  'neo-blessed': ['usr/xterm-256color'],
  'node-sqlite3-wasm': ['dist'],
  'web-tree-sitter': ['web-tree-sitter.cjs', 'web-tree-sitter.wasm'],
  '@vscode/tree-sitter-wasm': GRAMMARS.map((name) => `wasm/tree-sitter-${name}.wasm`),
};

/** Each becomes one file. */
const BUNDLED = ['@anthropic-ai/sdk', 'openai'];

export async function shipLibraries(root, dist) {
  const shipped = join(dist, 'node_modules');
  for (const [name, parts] of Object.entries(COPIED)) {
    for (const part of ['package.json', ...parts]) {
      cpSync(join(root, 'node_modules', name, part), join(shipped, name, part), {
        recursive: true,
        filter: (path) => !/\.(map|test\.js)$/.test(path),
      });
    }
  }
  const { resolve } = createRequire(join(root, 'package.json'));
  await build({
    entryPoints: BUNDLED.map((name) => ({ in: resolve(name), out: `${name}/index` })),
    outdir: shipped,
    bundle: true,
    platform: 'node',
    target: 'node20',
    minifyWhitespace: true,
    lineLimit: 200,
    logLevel: 'warning',
  });
}
