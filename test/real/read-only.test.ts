import { expect, test } from 'vitest';
import { agents, setEnv } from '../support/agents.ts';
import { startMock } from '../support/mock-model.ts';
import { scratchDir } from '../support/scratch.ts';
import { cliEnv, REAL_CLIS } from './clis.ts';

test.each(REAL_CLIS)('%s cannot write during an evaluation', async (provider) => {
  const mock = await startMock({ scenario: [{ shell: 'touch written' }, { say: 'Looked.' }] });
  const rig = agents({ provider }, {}, { read_only: true });
  setEnv(cliEnv([provider], { home: scratchDir(), project: rig.root, url: mock.url }));
  const { ending } = await rig.work('Look around.');
  expect(ending).toMatchObject({ kind: 'message', denied_tools: [] });
  expect(rig.has('written')).toBe(false);
});
