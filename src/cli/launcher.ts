#!/usr/bin/env node
/**
 * Starts the bundle through V8's code cache, which Node 20 offers no other way to use. Compiling is most of what a
 * short command would otherwise spend. Each command has a cache of its own, holding only the code that it ran.
 */
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { Script } from 'node:vm';

/** Set by the build to a digest of the bundle, since V8 itself compares only its length. */
declare const BUILD_ID: string;

const OWN_CACHES = ['status', 'task', 'plan', 'init', 'run', 'tui', 'host', 'log', 'demo-agent'];

/** One use runs only some of a command's code, so each of the first few adds to its cache. The last byte counts them. */
const LEARNING_USES = 3;
/** A command that lasts does not wait for its exit, by when V8 has dropped the code that only its start needed. */
const SAVE_AFTER_MS = 3000;

const bundle = join(__dirname, 'main.js');
const command = process.argv.slice(2).find((word) => OWN_CACHES.includes(word)) ?? 'other';
const name = `${BUILD_ID}-${process.version}-${process.arch}-${command}`;
/** The second is for an installation that the user may not write to. */
const folders = [
  () => join(__dirname, 'cache'),
  () => join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'cloop'),
];

const cache = inFirstFolder((folder) => readFileSync(join(folder, name)));
const script = new Script(readFileSync(bundle, 'latin1'), { filename: bundle, cachedData: cache?.subarray(0, -1) });
const uses = script.cachedDataRejected ? 0 : (cache?.at(-1) ?? 0);
if (uses < LEARNING_USES) {
  process.once('exit', save);
  setTimeout(save, SAVE_AFTER_MS).unref();
}
script.runInThisContext()(require, bundle);

function save(): void {
  process.off('exit', save);
  const content = Buffer.concat([script.createCachedData(), Buffer.of(uses + 1)]);
  inFirstFolder((folder) => {
    const draft = join(folder, `${name}.${process.pid}`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(draft, content, { flush: true });
    renameSync(draft, join(folder, name));
  });
}

function inFirstFolder<T>(act: (folder: string) => T): T | undefined {
  for (const folder of folders) {
    try {
      return act(folder());
    } catch {
      // Without a cache it only starts more slowly.
    }
  }
  return undefined;
}
