import { expect, test } from 'vitest';
import { call } from '../support/apis.ts';
import { startMock } from '../support/mock-model.ts';
import { folder, task } from '../support/project.ts';

const KEY = 'made-up-key-for-the-mock';

function model({ tools }) {
  if (!tools.includes('write')) return [call('search', {}), { json: { tasks: [task(1)] } }];
  return [
    call('write', { path: '1.txt', content: `one\n` }),
    call('shell', { command: 'rev 1.txt' }),
    { say: 'TASK_DONE' },
  ];
}

test.each([
  ['anthropic', (url) => ({ ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: KEY })],
  ['openai', (url) => ({ OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: KEY })],
  ['ollama', (url) => ({ OLLAMA_BASE_URL: url })],
])('%s plans a task and takes it to a verified commit', async (provider, envFor) => {
  const mock = await startMock({ scenario: model });
  const project = folder({ config: { provider }, env: envFor(mock.url) });
  project.ok('init', 'Build the thing', '--skip-clarify');
  const run = project.start('run');
  expect(await run.exited, run.output()).toBe(0);
  expect(project.status()).toMatchObject({ total_input_tokens: 5000, plan: { tasks: [{ proof: 'verified' }] } });
  expect(project.sh('git show HEAD:1.txt')).toBe('one');
  expect(project.read('.cloop/attempts/00001/terminal.log')).toContain('eno');
});
