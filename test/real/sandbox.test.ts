import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Sandbox } from '../../src/providers/sandbox/index.ts';
import { makeCaches } from '../../src/providers/sandbox/layout.ts';
import { agents, setEnv } from '../support/agents.ts';
import { startMock } from '../support/mock-model.ts';
import { scratchDir } from '../support/scratch.ts';
import { cliEnv, REAL_CLIS } from './clis.ts';

const WORKERS = [...REAL_CLIS.map((name) => [name, 'headless']), ['claudecode', 'interactive']];

test.each(WORKERS)('%s works in the sandbox, %s', async (provider, mode) => {
  const mock = await startMock({ scenario: [{ shell: 'touch ~/outside; touch inside' }, { say: 'Done.' }] });
  const rig = agents({ provider, worker: { mode } });
  const home = scratchDir('/var/tmp');
  setEnv(cliEnv([provider], { home, project: rig.root, url: mock.url }));
  setEnv({ BUN_TMPDIR: undefined });
  makeCaches();
  const sandbox = new Sandbox({ root: rig.root, home: join(home, '.cloop'), readable: [], writable: [] });
  const { ending, usage } = await rig.start('Do it.', {}, sandbox).result;
  expect(ending).toMatchObject({ kind: 'message', text: 'Done.' });
  expect(usage.input_tokens).toBeGreaterThan(0);
  expect([rig.has('inside'), existsSync(join(home, 'outside'))]).toEqual([true, false]);
});
