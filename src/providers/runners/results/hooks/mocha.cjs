// Records Mocha's results. Its root suite and runner are found by intercepting `on`, which Mocha calls as it creates
// them. A launcher that only respawns Mocha creates neither, so its child still inherits the hook.
const { EventEmitter } = require('node:events');
const { unhook, messageOf, record, safely } = require('./record.cjs');

const { on } = EventEmitter.prototype;
let run;
let running = false;

function onSuite(root) {
  unhook();
  let loading = '';
  let cause;
  on.call(root, 'pre-require', (_context, file) => {
    loading = file ?? '';
  });
  on.call(root, 'post-require', () => {
    loading = '';
  });
  // When a file fails to load, Mocha reports the error only through console.error.
  const print = console.error;
  console.error = (...args) => {
    if (!running) cause = args.find((arg) => arg instanceof Error) ?? cause;
    return print(...args);
  };
  on.call(process, 'uncaughtExceptionMonitor', (error) => {
    cause ??= error;
  });
  run = record((code) => {
    if (running || code === 0 || (!loading && !cause)) return;
    run.stopped = true;
    run.tests.push({ file: loading, name: '', status: 'broken', message: cause && messageOf(cause) });
  }).run;
}

function onRunner(runner) {
  running = true;
  EventEmitter.prototype.on = on;
  let ended = false;
  const add = (status) =>
    safely((test, error) => {
      const file = test.file ?? test.parent?.file ?? '';
      const name = test.titlePath().join(' > ');
      // This is all that a parallel run says of a file that does not load.
      const unloaded = runner.isParallelMode?.() && name === 'Uncaught error outside test suite';
      run.tests.push({ file, name, status: unloaded ? 'broken' : status, message: error && messageOf(error) });
      if (status !== 'failed') return;
      run.stopped ||= !ended && Boolean(runner.suite.bail() || test.parent?.bail?.());
    });
  runner.on('pass', add('passed'));
  runner.on('pending', add('skipped'));
  runner.on('fail', add('failed'));
  runner.on('end', () => {
    ended = true;
  });
}

const inspect = safely((emitter) => {
  const kind = emitter.constructor.name;
  if (!run && kind === 'Suite') onSuite(emitter);
  else if (run && !running && /^(ParallelBuffered)?Runner$/.test(kind)) onRunner(emitter);
});

EventEmitter.prototype.on = function (...args) {
  inspect(this);
  return on.apply(this, args);
};
