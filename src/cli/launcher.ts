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

const bundle = join(__dirname, 'main.js');
const command = process.argv.slice(2).find((word) => OWN_CACHES.includes(word)) ?? 'other';
const name = `${BUILD_ID}-${process.version}-${process.arch}-${command}`;
/** The second is for an installation that the user may not write to. */
const folders = [
  () => join(__dirname, 'cache'),
  () => join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'cloop'),
];

const cachedData = inFirstFolder((folder) => readFileSync(join(folder, name)));
const script = new Script(readFileSync(bundle, 'latin1'), { filename: bundle, cachedData });
if (!cachedData) process.once('exit', (code) => code === 0 && inFirstFolder(save));
script.runInThisContext()(require, bundle);

function save(folder: string): void {
  const draft = join(folder, `${name}.${process.pid}`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(draft, script.createCachedData(), { flush: true });
  renameSync(draft, join(folder, name));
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
