import { expect, test } from 'vitest';
import { scriptedAcp, shell } from '../../../support/acp.ts';
import { agents } from '../../../support/agents.ts';
import { isAlive } from '../../../support/project.ts';
import { waitFor } from '../../../support/wait.ts';

const VERDICT = '{"verdict": "Error: HTTP 401 is not handled"}';
const HANG = [{ hang: true }, { result: { stopReason: 'cancelled' } }];

function rigged(steps: object[], supervisor = {}) {
  const agent = scriptedAcp({ 'session/prompt': steps });
  const settings = { provider: 'acp', acp: { command: agent.command }, supervisor, worker: { permissions: 'full' } };
  return { ...agents(settings), agent };
}

test('it is given the schema, may only read, and replies with its last message', async () => {
  const search = { tool: { kind: 'search' }, ask: true };
  const pieces = [{ say: VERDICT.slice(0, 13) }, { say: VERDICT.slice(13) }];
  const rig = rigged([{ say: 'Looking.' }, search, shell('touch made'), ...pieces]);
  expect(await rig.ask()).toMatchObject({ text: VERDICT, usage: { unpriced: 1 } });
  expect(rig.agent.answers()).toEqual(['allow_once', 'reject_once']);
  expect(rig.agent.heard('session/prompt')[0].params.prompt[0].text).toContain('"required":["verdict"]');
});

test('one that edits without asking is stopped', async () => {
  const rig = rigged([{ tool: { kind: 'edit', locations: [{ path: 'a.txt' }] } }, ...HANG]);
  const message = expect.stringContaining('changed a.txt without asking');
  expect(await rig.ask()).toMatchObject({ refusal: { kind: 'setup', message } });
});

test.each([
  [[{ say: 'API Error: {"code": 401}' }], 'auth'],
  [[{ error: { code: 429, message: 'Slow down' } }], 'limit'],
  [[{ exit: 1 }], 'unavailable'],
])('%j is a refusal, and no reply', async (steps, kind) => {
  expect(await rigged(steps).ask()).toMatchObject({ refusal: { kind } });
});

test('it is held to supervisor.timeout', async () => {
  const message = expect.stringContaining('supervisor.timeout');
  expect(await rigged(HANG, { timeout: '1s' }).ask()).toMatchObject({ refusal: { kind: 'unavailable', message } });
});

test('once aborted, it rejects when the agent is gone', async () => {
  const [rig, stopper] = [rigged(HANG), new AbortController()];
  const reply = rig.ask('Judge it.', stopper.signal);
  await waitFor(() => rig.agent.heard('session/prompt').length, 'the prompt');
  stopper.abort();
  await expect(reply).rejects.toThrow();
  expect(isAlive(rig.agent.heard('start')[0].pid)).toBe(false);
});

test('with no command, it is refused', async () => {
  expect(await agents({ provider: 'acp' }).ask()).toMatchObject({ refusal: { kind: 'setup' } });
});
