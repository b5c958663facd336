import { expect, test } from 'vitest';
import { agents, recorded, replaying, setEnv } from '../../../support/agents.ts';
import { DIALECTS, scripted, turn } from '../../dialects.ts';

const claude = (events: object[], after?: string, worker = {}) =>
  agents({ claudecode: { binary: './claude', args: ['--effort=low'] }, worker }, replaying(events, after));
const said = (...content: object[]) => ({ type: 'assistant', message: { id: 'm1', content } });
const returned = (content: unknown) => ({ type: 'user', message: { content: [{ type: 'tool_result', content }] } });
const [result] = recorded('success').slice(-1);

test('a turn is shown as text, and ends with its final message and its cost', async () => {
  const rig = claude(recorded('success'));
  const attempt = rig.start();
  expect(await attempt.result).toEqual({
    ending: { kind: 'message', text: 'Done.', denied_tools: [] },
    usage: { input_tokens: 3000, output_tokens: 150, cost_usd: 0.015, unpriced: 0 },
    model: 'claude-opus-5-6',
    cached_tokens: 0,
    exit_code: 0,
  });
  expect((await rig.log()).text.trim().split('\n')).toEqual([
    'I should create the file first.',
    '',
    'Creating hello.txt.',
    '',
    '● Write /repo/hello.txt',
    '  File created successfully at: /repo/hello.txt',
    '',
    '● Bash echo ran > shell.txt && cat hello.txt',
    '  hello',
    '',
    'Done.',
  ]);
  expect(attempt.activity).toContain('Write /repo/hello.txt');
  expect(rig.leftovers()).toEqual([]);
});

test('it gets a 300 KB prompt, its settings, and no sign of a Claude Code above cloop', async () => {
  setEnv({ CLAUDECODE: '1', CLAUDE_CODE_USE_BEDROCK: '1' });
  const rig = claude([result], '', { model: 'sonnet', permissions: 'ask' });
  const prompt = '漢'.repeat(100_000);
  await rig.work(prompt);
  expect(rig.read('prompt.txt')).toBe(prompt);
  expect(rig.read('args.txt')).toMatch(/^--effort=low\n-p\n.*--model=sonnet\n--permission-mode=default\n/s);
  expect(rig.read('args.txt')).not.toContain('PermissionRequest');
  expect(rig.read('env.txt')).toContain('CLAUDE_CODE_USE_BEDROCK=1');
  expect(rig.read('env.txt')).not.toContain('CLAUDECODE=');
});

test('text from the stream cannot steer the terminal, and long results are cut', async () => {
  const rig = claude([
    said({ type: 'text', text: 'first' }, { type: 'hologram' }),
    said({ type: 'text', text: '\x1b[2J\x1b[3J\x1b[H\b\bsecond' }),
    returned([{ type: 'text', text: `1\nkey ${'x'.repeat(500)}\n3\n4\n5` }]),
    result,
  ]);
  await rig.work();
  expect((await rig.log()).text.trim()).toBe('first\n\nsecond\n  1\n  key …\n  3\n  … 2 more lines');
});

test('denied tools are reported though it says it succeeded', async () => {
  const permission_denials = ['Write', 'Bash', 'Write'].map((tool_name) => ({ tool_name }));
  expect((await claude([{ ...result, permission_denials }]).work()).ending).toMatchObject({
    denied_tools: ['Write', 'Bash'],
  });
});

test('a 401 ends it at the first retry', async () => {
  const { ending } = await claude(recorded('401').slice(0, 2), 'sleep 300').work();
  expect(ending).toMatchObject({ refusal: { kind: 'auth', message: expect.stringContaining('claude auth login') } });
});

test('one that lingers after its result is ended, and the result kept', async () => {
  expect(await claude([result], 'sleep 300').work()).toMatchObject({ ending: { text: 'Done.' }, exit_code: 0 });
});

test('an aborted turn reports the tokens so far, each message once and with no price', async () => {
  const rig = claude(recorded('success').slice(0, -1), 'sleep 300');
  const attempt = rig.start();
  await rig.untilShown('Done.');
  attempt.stop();
  expect(await attempt.result).toMatchObject({
    ending: { kind: 'stopped' },
    usage: { input_tokens: 3000, unpriced: 1 },
  });
  expect(attempt.spends.at(-1).usage.input_tokens).toBe(3000);
});

test('exit 0 without a result is a crash', async () => {
  expect((await claude(recorded('success').slice(0, -1)).work()).ending).toEqual({
    kind: 'crashed',
    message: 'Claude Code exited with code 0 without a result.',
  });
});

test('one that cannot start is a fault of the set-up, in its own words', async () => {
  const { ending } = await claude([], 'printf "unknown option --effort" >&2; exit 1').work();
  expect(ending).toMatchObject({ refusal: { kind: 'setup', message: expect.stringContaining('unknown option') } });
});

const step = (created: number) => ({
  info: { time: { created }, cost: 0.25, tokens: { input: 10, output: 1, cache: { write: 5 } } },
});

test.each([
  [
    'is added, less its earlier work',
    { messages: [step(0), step(4e12)] },
    { usage: { input_tokens: 115, cost_usd: 0.75, unpriced: 0 }, cache_write_tokens: 5 },
  ],
  [
    'is unknown if OpenCode does not say',
    'No such session',
    { usage: { input_tokens: 100, cost_usd: 0.5, unpriced: 1 } },
  ],
])("what OpenCode's subagent used %s", async (_, exported, spend) => {
  const task = {
    type: 'tool_use',
    sessionID: 's',
    part: { tool: 'task', state: { metadata: { sessionId: 'child' } } },
  };
  const before = `[ "$*" = "export child" ] && echo '${JSON.stringify(exported)}' && exit`;
  const rig = scripted('opencode', [...DIALECTS.opencode.open, task, task, ...turn('opencode', 'Done.')], { before });
  expect(await rig.work()).toMatchObject({ ending: { text: 'Done.' }, ...spend });
});
