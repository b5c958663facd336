import { CloopProject } from '../support/cloop.mjs';
import { against, seconds, timed } from '../support/figures.mjs';

/** With Node's own start, a test file takes about a quarter of a second. */
const TEST_MS = 40;
const TESTS_PER_FILE = 5;
/** One file at a time, so that the suite is as slow with many cores as with two. */
const MANIFEST = { name: 'shop', type: 'module', scripts: { test: 'node --test --test-concurrency=1' } };

const source = (rate, least = 10) => `export function price(count) {
  const discount = count >= ${least} ? 5 : 0;
  return count * ${rate} - discount;
}
`;

/** Counts the test files that run. Inside a new test file, this code would make the tamper guard run the suite again. */
const NOTE_END = `import { appendFileSync } from 'node:fs';
process.on('exit', () => appendFileSync(process.env.HOME + '/tested', 'ended\\n'));
`;

/** Each test buys `count` things and expects `total`. */
const testFile = (name, cases) => `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as delay } from 'node:timers/promises';
import { price } from '../src/${name}.js';
import '../note-end.js';
${cases.map(({ count, total }) => testCase(name, count, total)).join('')}`;

const testCase = (name, count, total) => `
test('${name}: ${count} cost ${total}', async () => {
  await delay(${TEST_MS});
  assert.equal(price(${count}), ${total});
});
`;

const smallOrders = (rate) =>
  Array.from({ length: TESTS_PER_FILE }, (_, index) => ({ count: index + 1, total: (index + 1) * rate }));

/** The first module gives its discount too late, which none of its tests notices. */
function shop(size) {
  const files = { 'package.json': JSON.stringify(MANIFEST), 'note-end.js': NOTE_END };
  for (let rate = 1; rate <= size; rate++) {
    files[`src/item-${rate}.js`] = source(rate, rate === 1 ? 11 : 10);
    files[`test/item-${rate}.test.js`] = testFile(`item-${rate}`, smallOrders(rate));
  }
  return files;
}

const FIX = {
  'src/item-1.js': source(1),
  'test/item-1.test.js': testFile('item-1', [...smallOrders(1), { count: 10, total: 5 }]),
};
const NEW_MODULE = {
  'src/gift.js': source(99),
  'test/gift.test.js': testFile('gift', [...smallOrders(99), { count: 10, total: 985 }]),
};

/** It outlasts the suite's run on the base, as a real worker does, and gives up after five minutes. */
const worker = (size) => `waited=0
until [ "$(cat "$HOME/tested" | wc -l)" -ge ${size} ]; do
  [ $((waited += 1)) -le 600 ] || exit 1
  sleep 0.5
done
sleep 1
cp -R "$HOME/change/." .
mark ended`;

async function prove(setting, size, measure, change) {
  const tasks = [{ id: 1, title: 'Give the discount from ten on' }];
  const project = new CloopProject(setting, tasks, worker(size), { mutation_budget: 0 });
  project.commit(shop(size));
  project.write('../home/tested', '');
  project.write('../home/.npmrc', 'update-notifier=false\n');
  for (const [path, content] of Object.entries(change)) project.write(`../home/change/${path}`, content);
  project.cloop('run');
  project.requireVerified(1);
  for (const [path, content] of Object.entries(change))
    if (project.run('git', 'show', `HEAD:${path}`) !== content) throw new Error(`${path} was not committed.`);
  const proving =
    Date.parse(project.journal().find(({ type }) => type === 'task.done').time) - project.markedAt('ended');
  const filesRun = project.notes('tested').length - size;
  if (filesRun < size) throw new Error(`Only ${filesRun} of ${size} test files ran on the change.`);
  const suite = await timed(() => project.run('npm', 'test'));
  return {
    measure,
    ...against(1.5, proving / suite, `${seconds(proving)}, ${filesRun} test files run`, 'the suite'),
    beside: `\`npm test\`: ${seconds(suite)}`,
  };
}

export async function proving(setting) {
  const size = setting.quick ? 6 : 40;
  return [
    await prove(setting, size, `Proving a fix by its test, mutants aside, in a suite of ${size} files`, FIX),
    await prove(setting, size, 'The same for a new module', NEW_MODULE),
  ];
}
