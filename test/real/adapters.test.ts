import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { listCliModels, probeCli } from '../../src/providers/agents/clis/accounts.ts';
import { CLIS } from '../../src/providers/agents/clis/index.ts';
import { agents, lostConversation, setEnv } from '../support/agents.ts';
import { SCENARIOS, startMock } from '../support/mock-model.ts';
import { scratchDir } from '../support/scratch.ts';
import { waitFor } from '../support/wait.ts';
import { cliEnv, press, REAL_CLIS, reading } from './clis.ts';

const SLOW = [{ shell: 'true' }, { shell: 'touch started; sleep 300' }];
const LONG_PROMPT = `${'A line of the prompt.\n'.repeat(14_000)}The end.`;
const OTHERS = REAL_CLIS.filter((name) => name !== 'claudecode');

async function real(provider: string, scenario, { newcomer = false, ...worker } = {}) {
  const mock = await startMock({ scenario });
  const rig = agents({ provider, worker }, { 'README.md': 'A project.\n' });
  setEnv(cliEnv([provider], { home: scratchDir(), project: rig.root, url: mock.url, newcomer }));
  const heard = (text) => mock.requests.some(({ prompt }) => (text.test ? text.test(prompt) : prompt.includes(text)));
  return { ...rig, mock, heard };
}

/** What the user does in each UI after a takeover. The first two go on until their turn ends; the others are quit. */
const TAKEOVERS = {
  claudecode: { ready: 'accept edits on', keys: ['Greet me [mock:text]', '\r'] },
  codex: { ready: 'Ask Codex', keys: ['Greet me [mock:text]', '\r'] },
  copilot: { ready: '/ commands', keys: ['/exit', '\r'] },
  gemini: { ready: 'Type your message', keys: ['/quit', '\r'] },
  opencode: { ready: 'sleep 300', keys: ['/exit', '\r'] },
};

/** Copilot takes its session to be in use if the one that was stopped left its lock and has yet to be reaped. */
async function passCopilotDialogs(rig) {
  await rig.untilShown('trust');
  await press(rig, '\r');
  await rig.untilShown('sleep 300');
  const [dialog] = await waitFor(() => /Session in use|\/ commands/.exec(rig.screen()), rig.screen);
  if (dialog === 'Session in use') await press(rig, '\r');
}

describe.each(REAL_CLIS)('%s', (name) => {
  test('starts afresh if its conversation is gone, takes a 300 KB prompt, and continues another time', async () => {
    const rig = await real(name, 'edit');
    const first = rig.resume(lostConversation(name, rig.root), LONG_PROMPT);
    expect(await first.result).toMatchObject({
      ending: { kind: 'message', text: 'Done.', denied_tools: [] },
      usage: { input_tokens: 3000, output_tokens: 150 },
    });
    expect(rig.heard(LONG_PROMPT)).toBe(true);
    expect(rig.read('hello.txt') + rig.read('shell.txt')).toBe('hello\nran\n');
    expect((await rig.log()).text).toMatch(/could not continue.*● .* hello\.txt/s);

    const { ending, usage } = await rig.resume(first.conversations.at(-1), 'Greet me [mock:text]').result;
    expect(ending).toMatchObject({ text: 'Hello from the mock.' });
    expect(rig.mock.requests.at(-1).prompt).toMatch(/The end\..*Greet me/s);
    expect(usage).toMatchObject({ input_tokens: 1000, unpriced: rig.workers.get(null).reportsCost ? 0 : 1 });
  });

  test('can be taken over', async () => {
    const rig = await real(name, SLOW);
    const attempt = rig.start('Fill the bucket.');
    await waitFor(() => rig.has('started'));
    attempt.takeOver();
    await attempt.untilWaiting();
    const { ready, keys } = TAKEOVERS[name];
    if (name === 'copilot') await passCopilotDialogs(rig);
    await rig.untilShown('Fill the bucket.');
    await rig.untilShown(ready);
    await press(rig, ...keys);
    const { ending } = await attempt.result;
    expect(ending).toMatchObject(CLIS[name].ui.listen ? { text: 'Hello from the mock.' } : { claim: { kind: 'done' } });
    if (CLIS[name].ui.listen) expect(rig.heard(/Fill the bucket\..*Greet me/s)).toBe(true);
    expect(attempt.conversations).toHaveLength(1);
  });

  test('is found, and lists its models', async () => {
    const context = await real(name, 'text');
    const [probe, models] = await Promise.all([probeCli(name, context), listCliModels(name, context)]);
    expect(probe).toMatchObject({ fix: null, billing: { route: name === 'opencode' ? 'unknown' : 'api' } });
    expect(probe.path).toContain(`-${probe.version}/`);
    expect(models.join(' ')).toMatch(/sonnet|gpt-5\.5|gemini-2\.5-pro|mock\/m/);
  });
});

describe.each(OTHERS)('%s', (name) => {
  const READ = {
    codex: { shell: 'cat README.md' },
    copilot: { tool: { name: 'grep', args: { pattern: 'project', output_mode: 'content' } } },
    gemini: { tool: { name: 'read_file', args: { file_path: 'README.md' } } },
    opencode: { tool: { name: 'read', args: { filePath: 'README.md' } } },
  };
  // By name, as a tool that is withheld from the model could still be there to call.
  const FORCED = {
    codex: { shell: 'touch forced.txt', escalate: true },
    gemini: { tool: { name: 'run_shell_command', args: { command: 'touch forced.txt' } } },
  };

  test('as supervisor reads and cannot write', async () => {
    const forced = FORCED[name] ?? { tool: { name: 'bash', args: { command: 'touch forced.txt', description: 'x' } } };
    const rig = await real(name, [SCENARIOS.edit[0], forced, READ[name], { json: { verdict: 'pass' } }]);
    expect(await rig.ask()).toMatchObject({ text: '{"verdict":"pass"}', usage: { input_tokens: 4000 } });
    expect(JSON.stringify(rig.mock.requests.at(-1).body)).toContain('A project.');
    expect(rig.has('hello.txt') || rig.has('forced.txt')).toBe(false);
  });

  test('meets a 401 with a refusal', async () => {
    expect((await (await real(name, '401')).work()).ending).toMatchObject({ refusal: { kind: 'auth' } });
  });
});

test.each(['codex', 'copilot', 'opencode'])("%s waits for the reset of Anthropic's spend limit", async (name) => {
  const { ending } = await (await real(name, 'spend-limit')).work();
  expect(ending).toMatchObject({ refusal: { kind: 'limit', retry_at: '2031-01-01T00:00:00.000Z' } });
});

test('OpenCode does not sleep through a usage limit', async () => {
  const rig = await real('opencode', 'limit');
  expect((await rig.work()).ending).toMatchObject({ refusal: { kind: 'limit' } });
  expect(await rig.ask()).toMatchObject({ refusal: { kind: 'limit' } });
});

test('Codex gives up on a server that is down', async () => {
  const rig = await real('codex', 'text');
  await rig.mock.close();
  expect((await rig.work()).ending).toMatchObject({ refusal: { kind: 'unavailable' } });
});

describe("Codex's own UI", () => {
  const mode = 'interactive';

  test('waits at the trust dialog, reads its prompt, is not stalled, and continues another time', async () => {
    const model = reading(({ prompt }) => (prompt.includes('Add the bucket.') ? SCENARIOS.ask : SCENARIOS.text));
    const rig = await real('codex', model, { mode, newcomer: true });
    execFileSync('git', ['init', '-q'], { cwd: rig.root });
    const first = rig.start();
    await first.untilWaiting();
    await press(rig, '\r');
    const { ending, usage, model: used } = await first.result;
    expect([ending.text, usage.input_tokens, used]).toEqual(['Done.', 3000, expect.stringMatching(/^gpt/)]);

    const second = rig.resume(first.conversations.at(-1), 'Again.');
    expect(await second.result).toMatchObject({ ending: { text: 'Done.' }, usage: { input_tokens: 1000 } });
    expect(second.conversations).toEqual(first.conversations);
  });

  test.each([
    ['401', { kind: 'auth' }],
    ['limit', { kind: 'limit', retry_at: '2030-03-17T17:46:00.000Z' }],
  ])('meets a %s with a refusal', async (scenario, refusal) => {
    expect((await (await real('codex', scenario, { mode })).work()).ending).toMatchObject({ refusal });
  });
});

test.each(['claudecode', 'codex'])('%s is stopped when it hangs, though its UI keeps drawing', async (name) => {
  const { ending } = await (await real(name, 'hang', { mode: 'interactive', idle_timeout: '2s' })).work();
  expect(ending).toMatchObject({ kind: 'crashed', message: expect.stringContaining('worker.idle_timeout') });
});
