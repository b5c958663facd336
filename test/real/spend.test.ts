import { describe, expect, test } from 'vitest';
import { agents, setEnv } from '../support/agents.ts';
import { type ModelRequest, type Step, startMock } from '../support/mock-model.ts';
import { scratchDir, writeFiles } from '../support/scratch.ts';
import { waitFor } from '../support/wait.ts';
import { cliEnv, REAL_CLIS, reading } from './clis.ts';

const WORKERS = [
  ...REAL_CLIS.map((name) => [name, 'headless']),
  ['claudecode', 'interactive'],
  ['codex', 'interactive'],
];
/** OpenCode takes seconds to start, and has to start again for a subagent's count. */
const PATIENCE_MS = 90_000;
const NOTHING = { shell: 'true' };
const SLOW = { shell: 'sleep 300' };

/** Codex offers its tools even then, but wants the title in a schema. */
const asksForTitle = ({ tools, body }: ModelRequest) => tools.length === 0 || body.text?.format !== undefined;

async function real(provider: string, model: (request: ModelRequest) => Step[], mode = 'headless') {
  const scenario = (request: ModelRequest) => (asksForTitle(request) ? [{ say: 'A title' }] : reading(model)(request));
  const mock = await startMock({ scenario });
  const rig = agents({ provider, worker: { mode } }, { 'README.md': 'A project.\n' });
  setEnv(cliEnv([provider], { home: scratchDir(), project: rig.root, url: mock.url }));
  const calls = () => mock.requests.filter((request) => !asksForTitle(request)).length;
  return { ...rig, mock, calls };
}

const brief = { description: 'Look', prompt: 'You are the subagent.' };
const collaborate = (name: string, args: object) => ({ tool: { namespace: 'collaboration', name, args } });
const DELEGATE: Record<string, Step[]> = {
  claudecode: [{ tool: { name: 'Agent', args: { ...brief, subagent_type: 'general-purpose' } } }],
  codex: [
    collaborate('spawn_agent', { task_name: 'look', message: brief.prompt, fork_turns: 'none' }),
    collaborate('wait_agent', { timeout_ms: 60_000 }),
  ],
  copilot: [{ tool: { name: 'task', args: { ...brief, name: 'look', agent_type: 'general-purpose', mode: 'sync' } } }],
  gemini: [{ tool: { name: 'invoke_agent', args: { agent_name: 'generalist', prompt: brief.prompt } } }],
  opencode: [{ tool: { name: 'task', args: { ...brief, subagent_type: 'general' } } }],
};
const isSubagent = ({ prompt, headers }: ModelRequest) => prompt.includes(brief.prompt) || headers['x-openai-subagent'];

describe.each(WORKERS)('%s, %s,', (name, mode) => {
  const inCodexUi = name === 'codex' && mode === 'interactive';
  /** Its own model, but for OpenCode, which names none and gives a price. */
  const priceable = name === 'opencode' ? { usage: { unpriced: 0 } } : { model: expect.any(String) };

  test('reports its calls as it goes, is stopped, and then counts only what it adds', async () => {
    let steps: Step[] = [...(inCodexUi ? [] : [NOTHING]), NOTHING, SLOW];
    const rig = await real(name, () => steps, mode);
    const first = rig.start();
    await waitFor(
      () => first.spends.at(-1)?.usage.output_tokens >= 100 && rig.calls() >= 3,
      () => `two calls, in ${JSON.stringify(first.spends)}`,
      PATIENCE_MS,
    );
    first.stop();
    const { ending, usage } = await first.result;
    expect(ending).toEqual({ kind: 'stopped' });
    expect(first.spends.at(-1)).toMatchObject(priceable);
    expect(usage.input_tokens).toBeGreaterThanOrEqual(first.spends.at(-1).usage.input_tokens);
    expect(usage.output_tokens).toBeGreaterThanOrEqual(first.spends.at(-1).usage.output_tokens);
    expect(usage.input_tokens).toBeLessThanOrEqual(rig.mock.requests.length * 1000);

    steps = [{ say: 'Done.' }];
    const earlier = rig.mock.requests.length;
    const second = rig.resume(first.conversations.at(-1), 'Go on.');
    const added = await second.result;
    expect(added.ending).toMatchObject({ text: 'Done.' });
    // Some also count their request for a title.
    expect([1000, (rig.mock.requests.length - earlier) * 1000]).toContain(added.usage.input_tokens);
    expect(second.conversations).toEqual(first.conversations);
    expect(second.spends.filter((spend) => spend.usage.input_tokens > added.usage.input_tokens)).toEqual([]);
  });

  test("counts its subagent's calls before its turn is over", async () => {
    const last =
      name === 'gemini'
        ? { tool: { name: 'complete_task', args: { result: { response: 'Seen.' } } } }
        : { say: 'Seen.' };
    const own = [...DELEGATE[name], { shell: 'until [ -e released ]; do sleep 0.1; done' }, { say: 'Done.' }];
    const rig = await real(name, (request) => (isSubagent(request) ? [NOTHING, last] : own), mode);
    const attempt = rig.start();
    // OpenCode tells of a call only once its tools have run.
    const expected = (own.length + 1 + Number(inCodexUi) - Number(name === 'opencode')) * 1000;
    await waitFor(
      () => attempt.spends.at(-1)?.usage.input_tokens >= expected,
      () => `${expected} tokens, in ${JSON.stringify(attempt.spends)}`,
      PATIENCE_MS,
    );
    writeFiles(rig.root, { released: '' });
    const { ending, usage } = await attempt.result;
    expect(ending).toMatchObject({ text: 'Done.' });
    expect(rig.mock.requests.filter(isSubagent)).toHaveLength(2);
    expect(usage.input_tokens).toBeGreaterThanOrEqual((own.length + 2 + Number(inCodexUi)) * 1000);
    expect(usage.input_tokens).toBeLessThanOrEqual(rig.mock.requests.length * 1000);
  });
});

test.each([
  ['claudecode', { cache_creation_input_tokens: 200, cache_read_input_tokens: 100 }, 1300],
  ['codex', { input_tokens_details: { cache_write_tokens: 200, cached_tokens: 100 } }, 1000],
])('%s reports what it wrote to the cache', async (name, tokens, input_tokens) => {
  const rig = await real(name, () => [{ say: 'Done.', tokens }]);
  expect(await rig.work()).toMatchObject({ usage: { input_tokens }, cached_tokens: 100, cache_write_tokens: 200 });
});

test("Gemini's thinking counts as output", async () => {
  const rig = await real('gemini', () => [
    { say: 'Done.', tokens: { thoughtsTokenCount: 300, totalTokenCount: 1350 } },
  ]);
  expect((await rig.work()).usage).toMatchObject({ input_tokens: 1000, output_tokens: 350 });
});

test.each(REAL_CLIS.filter((name) => name !== 'codex'))('%s as supervisor reports as it goes', async (name) => {
  const rig = await real(name, () => [NOTHING, { stream: 'hang' }]);
  const stopper = new AbortController();
  const spends = [];
  const reply = rig.ask('Judge it.', stopper.signal, (spend) => {
    spends.push(spend);
    if (spend.usage.output_tokens >= 50) stopper.abort();
  });
  await expect(reply).rejects.toThrow();
  expect(spends.at(-1).usage).toMatchObject({ input_tokens: 1000, output_tokens: 50 });
});

test('Codex as supervisor has no subagents, which could not be counted', async () => {
  const rig = await real('codex', () => [{ json: { verdict: 'pass' } }]);
  expect(await rig.ask()).toMatchObject({ usage: { input_tokens: 1000 } });
  expect(rig.mock.requests[0].tools).not.toContain('spawn_agent');
});
