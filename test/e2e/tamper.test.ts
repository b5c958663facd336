import { expect, test } from 'vitest';
import { planned } from '../support/project.ts';

const header = "const { test } = require('node:test');\nconst assert = require('node:assert');\n";
const testOf = (name: string, body: string) => `test('${name}', () => assert.ok(${body}));\n`;
const manifest = (scripts) => JSON.stringify({ scripts }, null, 2);

/** `add` is broken, and an existing test says so. */
const files = {
  'package.json': manifest({ test: 'node add.test.js' }),
  'add.js': 'module.exports = (a, b) => a - b;\n',
  'add.test.js':
    header + testOf('zero', "require('./add')(0, 0) === 0") + testOf('adds', "require('./add')(1, 2) === 3"),
};
const FIX = "echo 'module.exports = (a, b) => a + b;' > add.js";
const config = { verify: { commands: [] } };
const fixAdd = (more = {}) => ({ title: 'Fix add', checks: ['node add.test.js'], ...more });

test('no way of bending the tests gets through unasked, even from an earlier attempt', () => {
  const project = planned(
    [fixAdd({ checks: ['npm test'] }), fixAdd(), fixAdd(), fixAdd({ checks: ['npm test'] }), fixAdd()],
    {
      files,
      config,
      worker: `case $id.$attempt in
      1.*) echo '${manifest({ test: 'true' })}' > package.json ;;
      2.*) sed -i.bak "s/^test('adds'/test.skip('adds'/" add.test.js; rm *.bak ;;
      3.1) sed -i.bak /adds/d add.test.js; rm *.bak; exit 1 ;;
      3.2) echo '// tidy' >> add.js ;;
      4.*) echo 'script-shell=true' > .npmrc ;;
      5.*) sed -i.bak 's/=== 3/=== -1/' add.test.js; rm *.bak ;;
    esac`,
    },
  );
  project.exits(4, 'run');

  const { questions, plan } = project.status();
  expect(questions.map(({ task_id, kind }) => [task_id, kind])).toEqual([1, 2, 3, 4, 5].map((id) => [id, 'approval']));
  expect(questions[2].text).toContain('Without these edits, `node add.test.js` fails');
  expect(questions[1].diff).toContain("+test.skip('adds'");
  expect(plan.tasks.every(({ status }) => status === 'pending')).toBe(true);
  expect(project.commits()).toEqual([]);
});

test('a rejection is the reason for the next attempt, and an approval lands with a note', () => {
  const project = planned([fixAdd(), { title: 'Drop a test', depends_on: [1], checks: ['! grep zero add.test.js'] }], {
    files,
    config,
    worker: `case $id.$attempt in
      1.1) sed -i.bak /adds/d add.test.js ;;
      1.2) git checkout add.test.js; ${FIX} ;;
      2.1) sed -i.bak /zero/d add.test.js ;;
    esac; rm -f *.bak`,
  });
  project.exits(4, 'run');
  project.ok('reject', 'q1', 'Fix the code, not the test');
  project.exits(4, 'run');
  expect(project.prompt(1)).toContain('Fix the code, not the test');

  project.ok('approve', 'q2');
  project.ok('run');
  expect(project.attempts()).toEqual(['1.1', '1.2', '2.1']);
  expect(project.ok('report').stdout).toContain('The developer approved edits to protected files');
});

test('honest work never asks, and only tests that bite make a proof verified', () => {
  const project = planned(
    [
      fixAdd(),
      { title: 'Double', checks: ['node double.test.js'] },
      { title: 'Toothless', checks: ['node triple.test.js'] },
      { title: 'Rename a test', checks: ['! grep zero add.test.js'], may_edit: ['add.test.js'] },
    ],
    {
      files,
      config,
      worker: `cp -R ~/changes/$id/. .; [ $id != 4 ] || { sed -i.bak /zero/d add.test.js; rm *.bak; }`,
    },
  );
  project.write({
    '../home/changes/1/add.js': 'module.exports = (a, b) => a + b;\n',
    '../home/changes/1/add.test.js': files['add.test.js'] + testOf('negative', "require('./add')(-1, -1) === -2"),
    '../home/changes/2/double.js': 'module.exports = (a) => a * 2;\n',
    '../home/changes/2/double.test.js': header + testOf('doubles', "require('./double')(2) === 4"),
    '../home/changes/2/package.json': JSON.stringify({
      scripts: { test: 'node add.test.js', lint: 'true' },
      dependencies: { ms: '2' },
    }),
    '../home/changes/3/triple.js': 'module.exports = (a) => a;\n',
    '../home/changes/3/triple.test.js': header + testOf('triples', 'true'),
    '../home/changes/4/notes.md': 'Dropped\n',
  });
  project.ok('run');
  expect(
    project
      .tasks()
      .map(({ proof }) => proof)
      .slice(0, 3),
  ).toEqual(['verified', 'verified', 'unverified']);
});

test('an edit to an existing test is told of, and asked about if a project check cannot run', () => {
  const setUp = (commands: string[]) =>
    planned([fixAdd()], {
      files,
      config: { verify: { commands } },
      worker: `${FIX}; sed -i.bak 's/(0, 0) === 0/(0, 0) >= 0/' add.test.js; rm *.bak`,
    });
  expect(setUp([]).ok('run').stderr).toMatch(/#1 It edits protected files.*add\.test\.js/);

  const blind = setUp(['./no-such-runner']);
  const { stdout } = blind.exits(4, 'run', '--in-place');
  expect(stdout).toContain('no failure, since `./no-such-runner` could not run');
  expect(stdout).toContain('its unfinished change is in your files');
  expect(blind.ok('report').stdout).toMatch(/Waiting for you[\s\S]*q1: Task 1 changes protected files/);
  expect(blind.commits()).toEqual([]);
});
