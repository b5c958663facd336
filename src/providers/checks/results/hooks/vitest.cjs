// A reporter on the command line would replace those of the config. So this listens to the `Vitest` class instead.
const { existsSync, readdirSync, realpathSync } = require('node:fs');
const { join } = require('node:path');
const { pathToFileURL } = require('node:url');
const { leave, messageOf, record, safely } = require('./record.cjs');

const STATUS = { pass: 'passed', fail: 'failed' };

function testsIn(task, file, titles) {
  const errors = task.result?.errors ?? [];
  const entry = (status) => ({ file, name: titles.join(' > '), status, message: errors[0] && messageOf(errors[0]) });
  if (!task.tasks) return [entry(STATUS[task.result?.state] ?? 'skipped')];
  const inner = task.tasks.flatMap((child) => testsIn(child, file, [...titles, child.name]));
  if (errors.length === 0) return inner;
  return [...inner, entry(titles.length === 0 && inner.length === 0 ? 'broken' : 'failed')];
}

const started = safely((vitest) => {
  if (vitest.mode === 'benchmark') return;
  const { run } = record(() => {
    run.stopped = vitest.config.bail > 0;
    run.tests = vitest.state.getFiles().flatMap((file) => testsIn(file, file.filepath, []));
    for (const error of vitest.state.getUnhandledErrors()) {
      const file = error?.VITEST_TEST_PATH ?? '';
      run.tests.push({ file, name: 'Unhandled error', status: 'failed', message: messageOf(error) });
    }
  });
});

function listen(exported) {
  const { prototype } = Object.values(exported).find((value) => value?.name === 'Vitest') ?? {};
  if (!prototype?.report) return;
  const { report } = prototype;
  prototype.report = function (event, ...args) {
    if (event === 'onInit') started(this);
    return report.call(this, event, ...args);
  };
}

const root = /^.*\/vitest(?=\/)/.exec(realpathSync(process.argv[1]))?.[0];
const folders = root ? ['dist/chunks', 'dist/vendor'].map((name) => join(root, name)).filter(existsSync) : [];
for (const folder of folders) {
  for (const name of readdirSync(folder).filter((each) => /^cli-api\..*js$/.test(each))) {
    leave();
    import(pathToFileURL(join(folder, name)).href).then(listen).catch(() => {});
  }
}
