#!/usr/bin/env node
/**
 * Starts the bundle through V8's code cache, which Node 20 offers no other way to use. Compiling is most of what a
 * short command would otherwise spend, so the bundle is in parts, and a part is compiled only when it is imported.
 * It is one file, held open, so that an upgrade cannot pull a part from under a host that is running.
 */
import { openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Script } from 'node:vm';
import { CodeCache } from './code-cache.ts';

/** Set by the build: a digest of the bundle (V8 checks only a source's length), and each part's position in it. */
declare const BUILD_ID: string;
declare const PARTS: Record<string, [start: number, end: number, line: number]>;

/** Each of these commands has its own cache, which holds only the code that it runs. */
const OWN_CACHES = ['status', 'task', 'plan', 'init', 'run', 'tui', 'host', 'log', 'demo-agent'];

const filename = join(__dirname, 'main.js');
const url = pathToFileURL(filename).href;
const bundle = openSync(filename, 'r');
const command = process.argv.slice(2).find((word) => OWN_CACHES.includes(word)) ?? 'other';
const cache = new CodeCache(`${BUILD_ID}-${process.version}-${process.arch}-${command}`);
const modules = new Map<string, { exports: unknown }>();

function load(name: string): unknown {
  const part = PARTS[name];
  if (!part) return require(name);
  const known = modules.get(name);
  if (known) return known.exports;

  const [start, end, lineOffset] = part;
  const source = Buffer.allocUnsafe(end - start);
  readSync(bundle, source, { position: start });
  const script = new Script(source.toString('latin1'), { filename, lineOffset, cachedData: cache.get(name) });
  cache.note(name, script);
  const module = { exports: {} };
  modules.set(name, module);
  try {
    script.runInThisContext()(module, load, filename, url);
  } catch (error) {
    modules.delete(name);
    throw error;
  }
  return module.exports;
}

load('./main.js');
