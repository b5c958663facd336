// Records Vitest's results by patching its `Vitest` class. Adding a reporter by flag would replace the configured ones.
const { existsSync, readdirSync, realpathSync } = require('node:fs');
const { join } = require('node:path');
const { pathToFileURL } = require('node:url');
const { unhook, messageOf, record, safely } = require('./record.cjs');

const STATUS = { pass: 'passed', fail: 'failed' };

function testsIn(task, file, titles) {
  const errors = task.result?.errors ?? [];
  const entry = (status) => ({ file, name: titles.join(' > '), status, message: errors[0] && messageOf(errors[0]) });
  if (!task.tasks) return [entry(STATUS[task.result?.state] ?? 'skipped')];
  const inner = task.tasks.flatMap((child) => testsIn(child, file, [...titles, child.name]));
  if (errors.length === 0) return inner;
  return [...inner, entry(titles.length === 0 && inner.length === 0 ? 'broken' : 'failed')];
}

const heard = new Set();
const started = safely((vitest) => {
  if (vitest.mode === 'benchmark' || heard.has(vitest)) return;
  heard.add(vitest);
  const { run } = record(() => {
    run.stopped = vitest.config.bail > 0;
    run.tests = vitest.state.getFiles().flatMap((file) => testsIn(file, file.filepath, []));
    for (const error of vitest.state.getUnhandledErrors()) {
      const file = error?.VITEST_TEST_PATH ?? '';
      run.tests.push({ file, name: 'Unhandled error', status: 'failed', message: messageOf(error) });
    }
  });
});

/** Patches a method so that `listener` is called before it. */
function beforeCall(prototype, name, listener) {
  const real = prototype[name];
  prototype[name] = function (...args) {
    listener(this, ...args);
    return real.apply(this, args);
  };
}

async function listen(dist) {
  const load = async (...path) => Object.values(await import(pathToFileURL(join(dist, ...path)).href));
  const chunks = existsSync(join(dist, 'chunks')) ? readdirSync(join(dist, 'chunks')) : [];
  for (const chunk of chunks.filter((name) => /^cli-api\..*js$/.test(name))) {
    const Vitest = (await load('chunks', chunk)).find((value) => value?.name === 'Vitest');
    if (Vitest) return beforeCall(Vitest.prototype, 'report', (vitest, event) => event === 'onInit' && started(vitest));
  }
  // Before version 3 the class is not exported, but each built-in reporter is handed the instance.
  for (const { prototype } of await load('reporters.js')) {
    if (prototype?.onInit) beforeCall(prototype, 'onInit', (_reporter, vitest) => started(vitest));
  }
}

const root = /^.*\/vitest(?=\/)/.exec(realpathSync(process.argv[1]))?.[0];
if (root) {
  unhook();
  listen(join(root, 'dist')).catch(() => {});
}
