const { writeFileSync } = require('node:fs');
const { additions } = require('./settings.json');

/** Takes the hooks out of the environment, so that a runner which the tests start adds no results. */
function unhook() {
  for (const [name, { text, separator }] of Object.entries(additions)) {
    const value = process.env[name];
    if (!value?.includes(text)) continue;
    const rest = [text + separator, separator + text, text].reduce((left, part) => left.split(part).join(''), value);
    if (rest) process.env[name] = rest;
    else delete process.env[name];
  }
}

/** Wraps a function to swallow its errors, which must never reach the runner. */
function safely(body) {
  return (...args) => {
    try {
      body(...args);
    } catch {
      // That result is missing from the record.
    }
  };
}

/**
 * Starts the record of one run, and saves it again when the process exits. `finish` gets the exit code and may complete
 * it. If the process is killed, the record stays as it was at first: stopped, with `tests`, or as `save` last left it.
 */
function record(finish, { group = process.pid, tests = [] } = {}) {
  const path = `${__dirname}/runs/${process.pid}-${process.hrtime.bigint()}.json`;
  const { stringify } = JSON;
  const save = safely((content) => writeFileSync(path, stringify(content)));
  const run = { group, stopped: false, tests: [] };
  save({ group, stopped: true, tests });
  // Wrap `emit`: an exit listener would run before the runner's own, which may still report tests and set the exit
  // code.
  const { emit } = process;
  process.emit = function (event, ...args) {
    if (event !== 'exit') return emit.call(this, event, ...args);
    const { reallyExit } = process;
    const end = safely((code) => {
      finish(Number(code));
      save(run);
    });
    process.reallyExit = (code) => {
      end(code);
      return reallyExit.call(process, code);
    };
    try {
      return emit.call(this, event, ...args);
    } finally {
      process.reallyExit = reallyExit;
      end(process.exitCode ?? args[0]);
    }
  };
  return { run, save };
}

function messageOf(error) {
  const text = typeof error?.message === 'string' ? `${error.name ?? 'Error'}: ${error.message}` : String(error);
  return text.slice(0, 2000);
}

module.exports = { unhook, messageOf, record, safely };
