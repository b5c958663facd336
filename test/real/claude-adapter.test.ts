import { describe, expect, test } from 'vitest';
import { agents, setEnv } from '../support/agents.ts';
import { startMock } from '../support/mock-model.ts';
import { scratchDir, writeFiles } from '../support/scratch.ts';
import { waitFor } from '../support/wait.ts';
import { cliEnv, press } from './clis.ts';

async function claude(scenario, { worker = {}, settings = {}, newcomer = false } = {}) {
  const mock = await startMock({ scenario });
  const rig = agents({ worker }, { 'README.md': 'A project.\n' });
  const home = scratchDir();
  // The check of a fetched address would go to the vendor's own server.
  writeFiles(home, { '.claude/settings.json': JSON.stringify({ skipWebFetchPreflight: true, ...settings }) });
  setEnv({ ...cliEnv(['claudecode'], { home, project: rig.root, url: mock.url, newcomer }), CLAUDECODE: '1' });
  return { ...rig, mock };
}

describe.each(['headless', 'interactive'])('the worker, %s,', (mode) => {
  test('takes a 300 KB prompt, edits, runs a command and reports its cost', async () => {
    const rig = await claude('edit', { worker: { mode } });
    const prompt = `${'A line of the prompt.\n'.repeat(14_000)}The end.`;
    const attempt = rig.start(prompt);
    const { ending, usage } = await attempt.result;
    expect(ending).toEqual({ kind: 'message', text: 'Done.', denied_tools: [] });
    expect(usage.input_tokens).toBeGreaterThanOrEqual(3000);
    expect(usage.cost_usd).toBeGreaterThan(0);
    expect(rig.mock.requests.some((request) => request.prompt.includes(prompt))).toBe(true);
    expect(rig.read('hello.txt') + rig.read('shell.txt')).toBe('hello\nran\n');
    expect((await rig.log()).text).toMatch(/Write.hello\.txt/);
    expect(attempt.activity).not.toEqual([]);
  });

  test('is neither stalled nor denied by a tool prompt', async () => {
    const steps = () => [
      { shell: 'sleep 300 >/dev/null 2>&1 & echo $! > server.pid' },
      { shell: `node -e "require('fs').writeFileSync('interpreted.txt','x')"` },
      { write: { path: '.vscode/settings.json', content: '{}' } },
      { tool: { name: 'WebFetch', args: { url: rig.mock.url, prompt: 'Read it.' } } },
      { tool: { name: 'AskUserQuestion', args: { questions: [] } } },
      { tool: { name: 'EnterPlanMode', args: {} } },
      { write: { path: 'last.txt', content: 'x' } },
      { say: 'Done.' },
    ];
    const rig = await claude(steps, { worker: { mode } });
    expect((await rig.work()).ending).toEqual({ kind: 'message', text: 'Done.', denied_tools: [] });
    expect(['interpreted.txt', '.vscode/settings.json', 'last.txt'].filter((path) => !rig.has(path))).toEqual([]);
    await waitFor(() => !isRunning(Number(rig.read('server.pid'))), 'the end of what it left running');
  });

  test("keeps to the user's deny rules", async () => {
    const rig = await claude('ask', { worker: { mode }, settings: { permissions: { deny: ['Bash(node:*)'] } } });
    expect((await rig.work()).ending).toMatchObject({ text: 'Done.' });
    expect(rig.has('asked.txt')).toBe(false);
  });

  test.each([
    ['401', 'auth'],
    ['credit', 'auth'],
    ['limit', 'limit'],
    ['500', 'unavailable'],
  ])('meets a %s with a refusal', async (scenario, kind) => {
    const rig = await claude(scenario, { worker: { mode } });
    setEnv({ CLAUDE_CODE_MAX_RETRIES: '1' });
    expect((await rig.work()).ending).toMatchObject({ kind: 'refused', refusal: { kind } });
  });

  test("waits for the reset of an organisation's spend limit", async () => {
    const { ending } = await (await claude('spend-limit', { worker: { mode } })).work();
    expect(ending).toMatchObject({ refusal: { kind: 'limit', retry_at: '2031-01-01T00:00:00.000Z' } });
  });

  test('needs a person for an account that has to be verified', async () => {
    const extra = { details: { error_code: 'verification_required' } };
    const error = { status: 403, type: 'permission_error', message: 'Verify your organization.', extra };
    const { ending } = await (await claude([{ error }], { worker: { mode } })).work();
    expect(ending).toMatchObject({ refusal: { kind: 'auth', message: expect.stringMatching(/its account.*Verify/) } });
  });

  test('reports its tokens when it is stopped', async () => {
    const rig = await claude([{ shell: 'true' }, { shell: 'touch started; sleep 300' }], { worker: { mode } });
    const attempt = rig.start();
    await waitFor(() => rig.has('started'));
    attempt.stop();
    const { ending, usage } = await attempt.result;
    expect(ending).toEqual({ kind: 'stopped' });
    expect(usage.input_tokens).toBeGreaterThanOrEqual(1000);
  });
});

function isRunning(pid: number) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

describe('permissions', () => {
  test('ask, headless: what would prompt is denied and named', async () => {
    const rig = await claude('ask', { worker: { permissions: 'ask' } });
    expect((await rig.work()).ending).toMatchObject({ denied_tools: ['Bash'] });
  });

  test('ask, interactive: it waits for the user', async () => {
    const rig = await claude('ask', { worker: { mode: 'interactive', permissions: 'ask' } });
    const attempt = rig.start();
    await rig.untilShown('Do you want to proceed?');
    await attempt.untilWaiting();
    expect(rig.has('asked.txt')).toBe(false);
    await press(rig, '\r');
    expect((await attempt.result).ending).toMatchObject({ text: 'Done.' });
    expect(rig.has('asked.txt')).toBe(true);
  });

  test('full: its refusal to run as root is passed on', async () => {
    const { ending } = await (await claude('ask', { worker: { permissions: 'full' } })).work();
    expect(ending).toMatchObject({ refusal: { kind: 'setup', message: expect.stringContaining('root') } });
  });
});

describe('its own UI', () => {
  const worker = { mode: 'interactive' };

  test('waits at the dialogs for trust and for the key', async () => {
    const rig = await claude('text', { worker, newcomer: true });
    const attempt = rig.start();
    await rig.untilShown('Trust this');
    await attempt.untilWaiting();
    await press(rig, '\x1b[B', '\r');
    await rig.untilShown('Do you want to use this API key?');
    expect(attempt.waiting).toEqual(['dialog']);
    await press(rig, '\x1b[A', '\r');
    expect((await attempt.result).ending).toMatchObject({ text: 'Hello from the mock.' });
  });

  test('can be interrupted and steered, and ends when the user lets go', async () => {
    const rig = await claude([{ shell: 'touch started; sleep 300' }], { worker });
    const attempt = rig.start();
    await waitFor(() => rig.has('started'));
    rig.holdKeyboard(true);
    await press(rig, '\x1b');
    await attempt.untilWaiting();
    await press(rig, 'Just greet me [mock:text]', '\r');
    await rig.untilShown('Hello from the mock.');
    await attempt.untilWaiting();
    await press(rig, 'Now edit [mock:edit]', '\r');
    rig.holdKeyboard(false);
    expect((await attempt.result).ending).toMatchObject({ text: 'Done.' });
  });

  test('says so when hooks are turned off', async () => {
    const { ending } = await (await claude('text', { worker, settings: { disableAllHooks: true } })).work();
    expect(ending).toMatchObject({ refusal: { kind: 'setup', message: expect.stringContaining('hooks') } });
  });
});

describe('the supervisor', () => {
  test('reads, cannot write, and replies in the schema', async () => {
    const rig = await claude([
      { write: { path: 'hello.txt', content: 'x' } },
      { shell: 'touch shell.txt' },
      { tool: { name: 'Grep', args: { pattern: 'project', output_mode: 'content' } } },
      { json: { verdict: 'pass' } },
    ]);
    expect(await rig.ask()).toMatchObject({ text: '{"verdict":"pass"}', usage: { input_tokens: 4000, unpriced: 0 } });
    expect(JSON.stringify(rig.mock.requests.at(-1).body)).toContain('README.md:1:A project.');
    expect(rig.has('hello.txt') || rig.has('shell.txt')).toBe(false);
  });

  test.each([
    ['prose', 'text', { text: 'Hello from the mock.' }],
    ['a reply that never meets the schema', [{ json: { score: 1 } }], { text: '{"score":1}' }],
    ['a limit', 'limit', { refusal: { kind: 'limit' } }],
  ])('passes on %s', async (_, scenario, reply) => {
    expect(await (await claude(scenario)).ask()).toMatchObject(reply);
  });
});
