import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { startMock } from '../support/mock-model.ts';
import { task } from '../support/project.ts';
import { boxedProject } from './support.ts';

test('the real Claude Code takes a task to verified inside a container', async () => {
  const steps = [{ shell: 'cat /etc/place > 1.txt' }, { say: 'Wrote it.\nTASK_DONE' }];
  const mock = await startMock({ scenario: () => steps });
  const claude = execFileSync('sh', ['-c', 'readlink -f "$(command -v claude)"'], { encoding: 'utf8' }).trim();
  const project = boxedProject('container', [task(1)], {
    config: { worker: { backend: 'claudecode' }, executor: { args: [`--volume=${claude}:/bin/claude:ro`] } },
    env: {
      ANTHROPIC_BASE_URL: mock.url,
      ANTHROPIC_API_KEY: 'sk-made-up-for-the-mock-model-0000',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    },
  });
  const run = project.start('run');
  expect(await run.exited, run.output()).toBe(0);
  expect(project.read('1.txt')).toBe('image\n');
  expect(project.tasks()).toMatchObject([{ proof: 'verified', result: 'Wrote it.' }]);
  expect(project.tasks()[0].usage.input_tokens).toBeGreaterThan(0);
});
