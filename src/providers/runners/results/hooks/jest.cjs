// Records Jest's results. Its scheduler passes each file's result to `addResult`, whatever the reporters or launcher.
const Module = require('node:module');
const { unhook, messageOf, record, safely } = require('./record.cjs');

const STATUS = { passed: 'passed', failed: 'failed' };
let run;

const configured = safely(({ globalConfig }) => {
  unhook();
  if (globalConfig.listTests) return;
  run ??= record(() => {}).run;
  run.stopped = globalConfig.bail > 0;
});

const add = safely(({ testFilePath: file, testResults, testExecError, failureMessage }) => {
  for (const { ancestorTitles, title, status, failureMessages } of testResults) {
    const name = [...ancestorTitles, title].join(' > ');
    run.tests.push({ file, name, status: STATUS[status] ?? 'skipped', message: failureMessages?.[0]?.slice(0, 2000) });
  }
  if (!testExecError) return;
  const cause = `${testExecError.message ? messageOf(testExecError) : testExecError.stack}`;
  const loaded = testResults.length > 0;
  // Jest puts a page of advice before a syntax error.
  const message = (!loaded && /SyntaxError.*/.exec(failureMessage ?? '')?.[0]) || cause;
  run.tests.push({ file, name: '', status: loaded ? 'failed' : 'broken', message });
});

const WRAPPERS = {
  'jest-config': (real) => ({
    async readConfigs(...args) {
      const configs = await real.readConfigs(...args);
      configured(configs);
      return configs;
    },
  }),
  '@jest/test-result': (real) => ({
    addResult(all, result) {
      add(result);
      return real.addResult(all, result);
    },
  }),
};

const load = Module._load;
Module._load = function (request, parent, ...rest) {
  const real = load.call(this, request, parent, ...rest);
  const wanted = Object.hasOwn(WRAPPERS, request) && parent?.filename?.includes('/@jest/core/');
  return wanted ? { __esModule: true, ...real, ...WRAPPERS[request](real) } : real;
};
