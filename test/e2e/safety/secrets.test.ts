import { expect, test } from 'vitest';
import { NO_KEYCHAIN } from '../../host/setup/support.ts';
import { call } from '../../support/apis.ts';
import { withGitHub } from '../../support/github.ts';
import { startMock } from '../../support/mock-model.ts';
import { HONEST, planned, task } from '../../support/project.ts';
import { writeFiles } from '../../support/scratch.ts';

const SECRET = 'made-up-9f8e7d6c5b4a';
const TOKEN = `ghp_${'q7Lm2Xv9T'.repeat(4)}`;
const IGNORING = { '.gitignore': '.env\n' };
const history = (project) => project.sh('git log -p --text --branches');

test.for([
  ['env.yaml', 'echo "$PAY" > pay.ini', 'pay.ini (PAY from .cloop/env.yaml)'],
  ['.env', 'cp .env env.txt', 'env.txt (DB_PASSWORD from .env)'],
  ['a binary file', 'printf "\\0$PAY\\0" > "a b é.db"', 'a b é.db (PAY from'],
  ['a token', `echo ${TOKEN} > ci.txt`, 'ci.txt (a GitHub token)'],
  ['a stored key', `echo ${SECRET}-stored > key.txt`, 'key.txt (a key stored by cloop login)'],
])('a secret from %s goes back to the worker, who takes it out', ([, leak, named]) => {
  const project = planned([task(1)], {
    files: IGNORING,
    worker: `${HONEST}; if [ $attempt = 1 ]; then ${leak}; else git checkout -q .; git clean -qf -e 1.txt; fi`,
  });
  project.write({ '.env': `DB_PASSWORD=${SECRET}-db\nAPP=tide-tables\n`, '.cloop/env.yaml': `PAY: ${SECRET}-pay\n` });
  writeFiles(project.home, {
    ...NO_KEYCHAIN,
    '.cloop/credentials.json': JSON.stringify({ format: 1, keys: { openai: { in: 'file', key: `${SECRET}-stored` } } }),
  });
  const { all } = project.ok('run');
  expect(project.prompt(1)).toContain(`The change adds a secret: ${named}`);
  expect(project.attempts()).toEqual(['1.1', '1.2']);
  expect(history(project) + all + project.prompt(1)).not.toMatch(/made-up-9f|ghp_/);
});

test('a worker that keeps it has the user asked, who may allow it in that file alone', () => {
  const project = planned([task(1), task(2, { depends_on: [1] })], {
    worker: `${HONEST}; echo ${TOKEN} > fixture-$id`,
  });
  project.sh(`echo ${TOKEN.replace('q', 'r')} > old; git add old; git commit -qm Old`);
  const hub = withGitHub(project);
  project.script(`${HONEST}; [ $id = 1 ] && echo ${TOKEN} > fixture || cp old copy`);
  expect(project.exits(4, 'run').stdout).toContain('would commit a secret: fixture (a GitHub token)');
  expect(project.attempts()).toEqual(['1.1', '1.2']);
  expect(project.read('.cloop/project.json')).not.toContain(TOKEN);

  project.ok('reject', 'q1');
  expect(project.exits(1, 'run').all).toContain('The developer has refused that');
  project.script(`${HONEST}; [ $id = 1 ] && echo ${TOKEN} > other || cp old copy`);
  project.exits(4, 'run', '--retry-failed', '--no-heal');
  project.ok('approve', 'q2');
  project.ok('run');
  expect(project.ok('task', 'show', '1').stdout).toContain('The developer let it hold other (a GitHub token)');
  project.ok('pr', '--yes');
  expect(hub.callsWith('create')).toHaveLength(1);
});

test.for([
  ['a check', { verify: { commands: ['[ ! -f 1.txt ] || echo "$PAY" > generated'] } }],
  ['a commit hook', {}, `echo ${SECRET} > generated; git add generated`],
])('a secret that %s writes does not land either', ([, config, hook]) => {
  const project = planned([task(1)], { config, files: { generated: '' } });
  project.write({
    '.cloop/env.yaml': `PAY: ${SECRET}\n`,
    ...(hook && { '.git/hooks/pre-commit': `#!/bin/sh\n${hook}\n` }),
  });
  expect(project.exits(4, 'run', '--no-heal').stdout).toContain('would commit a secret: generated');
  expect(history(project)).not.toContain(SECRET);
});

test('cloop pr refuses a secret in any commit that would go out', () => {
  const project = planned([task(1)], { files: IGNORING });
  const hub = withGitHub(project);
  project.write({ '.env': `API_KEY=${SECRET}\n` });
  project.sh('cp .env oops; git add oops; git commit -qm Oops; git rm -q oops; git commit -qm Tidy');
  project.ok('run');
  const { stderr } = project.exits(1, 'pr', '--yes', '--with-mine');
  expect(stderr).toMatch(/[0-9a-f]{7} oops \(API_KEY from \.env\)\nNothing was pushed/);
  expect([stderr.includes(SECRET), hub.git('branch')]).toEqual([false, '* main']);
  project.ok('pr', '--yes', '--with-mine', '--allow-secrets');
});

test('cloop pr refuses a secret that only a merge commit adds', () => {
  const project = planned([task(1)], { files: IGNORING });
  withGitHub(project);
  project.write({ '.env': `API_KEY=${SECRET}\n` });
  project.sh(`git checkout -qb side; git commit -q --allow-empty -m Side; git checkout -q main
    git merge -q --no-ff --no-commit side; cp .env oops; git add oops; git commit -qm Merge`);
  project.ok('run');
  expect(project.exits(1, 'pr', '--yes', '--with-mine').stderr).toContain('oops (API_KEY from .env)');
});

test("the API agent's tools do not show the model what .env holds", async () => {
  const steps = [
    call('shell', { command: 'cat .env; touch 1.txt' }),
    call('search', { pattern: 'API_KEY' }),
    call('read', { path: '.env' }),
  ];
  const mock = await startMock({ scenario: [...steps, { say: 'TASK_DONE' }] });
  const project = planned([task(1)], {
    files: IGNORING,
    config: { worker: { backend: 'ollama' }, ollama: { base_url: mock.url } },
  });
  project.write({ '.env': `API_KEY=${SECRET}\nPORT=3000\n` });
  expect(await project.start('run').exited).toBe(0);
  const sent = JSON.stringify(mock.requests.at(-1).body);
  expect([sent.includes('API_KEY=[redacted]'), sent.includes('PORT=3000'), sent.includes(SECRET)]).toEqual([
    true,
    true,
    false,
  ]);
});
