// Every Node process of a check loads this first. It listens to a test runner from inside, and adds no option to it, so
// the runner's own reporters and output stay as they are.
const { EventEmitter } = require('node:events');

const script = process.argv[1] ?? '';
const isMainThread = () => require('node:worker_threads').isMainThread;

/**
 * Calls `found` for each event stream of node:test. The streams have no public handle, so they are caught at
 * construction.
 */
function onTestStream(found) {
  const { init } = EventEmitter;
  EventEmitter.init = function (...args) {
    const result = init.apply(this, args);
    if (this.constructor?.name === 'TestsStream' && isMainThread()) found(this);
    return result;
  };
}

function recognise() {
  const flags = process.execArgv.join(' ');
  const program = script
    .split('/')
    .pop()
    .replace(/\.[cm]?js$/, '');
  if (/test-isolation[= ]none/.test(flags)) return () => require('./node-test.cjs').withoutIsolation();
  if (process.env.NODE_TEST_CONTEXT) return () => onTestStream(require('./node-test.cjs').asChild());
  if (process.execArgv.includes('--test')) return () => require('./node-test.cjs').asParent();
  if (program === 'vitest' || /\/vitest\/dist\/cli[\w-]*\.m?js$/.test(script)) return () => require('./vitest.cjs');
  if (/^_?mocha$/.test(program) || /\/mocha\/lib\/cli\b/.test(script)) return () => require('./mocha.cjs');
  if (/^(jest|vue-cli-service)$/.test(program) || /\/scripts\/test(\.js)?$/.test(script))
    return () => {
      require('./jest.cjs');
      listenForNodeTest();
    };
  if (/^(npm|npm-cli|pnpm|yarn|yarnpkg)$/.test(program)) return () => require('./package-scripts.cjs');
  return null;
}

function listenForNodeTest() {
  onTestStream((stream) => require('./node-test.cjs').alone(stream));
}

try {
  const listen = recognise();
  if (!listen) listenForNodeTest();
  else if (isMainThread()) listen();
} catch {
  // The check goes on without results.
}
