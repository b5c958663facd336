// `node --test` runs each file in a child. The children record, since newer versions load no hook into the parent.
const { unhook, messageOf, record, safely } = require('./record.cjs');

const file = process.argv[1] ?? '';

function listen(stream, run, fileOf) {
  const titles = [];
  const ended = (outcome) =>
    safely((data) => {
      const { error, type } = data.details ?? {};
      if (type === 'suite' && (!error || error.failureType === 'subtestsFailed')) return;
      const isSet = (mark) => mark !== undefined && mark !== false;
      const status = isSet(data.skip) || isSet(data.todo) ? 'skipped' : outcome;
      const name = [...titles.slice(0, data.nesting), data.name].join(' > ');
      const message = status === 'failed' ? messageOf(error?.cause ?? error) : undefined;
      run.tests.push({ file: fileOf(data), name, status, message });
    });
  stream.on('test:start', ({ nesting, name }) => titles.splice(nesting, titles.length, name));
  stream.on('test:pass', ended('passed'));
  stream.on('test:fail', ended('failed'));
}

/** Records the tests of this process, and a failure that none of them explains. */
function start(options, hasStream) {
  let crash;
  process.on(
    'uncaughtExceptionMonitor',
    safely((error) => {
      crash ??= error;
      // Save now: if node:test rethrows the error, the process ends without an exit event.
      if (run.tests.length === 0)
        save({ ...run, tests: [{ file, name: '', status: 'broken', message: messageOf(error) }] });
    }),
  );
  const { run, save } = record((code) => {
    const whole = (status, message) => run.tests.push({ file, name: '', status, message });
    if (code === 0) return hasStream() || whole('passed');
    if (run.tests.some(({ status }) => status === 'failed' || status === 'broken')) return;
    const message = crash === undefined ? `It exited with code ${code}.` : messageOf(crash);
    // A plain script counts as one test. If an assertion failed, the script did load, so it is failed and not broken.
    whole(run.tests.length > 0 || crash?.code === 'ERR_ASSERTION' ? 'failed' : 'broken', message);
  }, options);
  return run;
}

exports.asParent = () => record(() => {});

exports.asChild = () => {
  unhook();
  let heard = false;
  const tests = [{ file, name: '', status: 'broken', message: 'It was killed before it finished.' }];
  const run = start({ group: process.ppid, tests }, () => heard);
  return (stream) => {
    if (!heard) listen(stream, run, () => file);
    heard = true;
  };
};

/** For `node a.test.js`, and for a script that calls `run()`. */
let alone;
exports.alone = safely((stream) => {
  unhook();
  alone ??= start({}, () => true);
  listen(stream, alone, (data) => data.file ?? file);
});

/** With `--test-isolation=none` the stream may be older than the hook, so it is caught at its first event. */
exports.withoutIsolation = () => {
  const { prototype } = require('node:stream').Readable;
  const { push } = prototype;
  prototype.push = function (...args) {
    if (this.constructor.name === 'TestsStream') {
      prototype.push = push;
      exports.alone(this);
    }
    return push.apply(this, args);
  };
};
