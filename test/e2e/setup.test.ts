import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { KEYCHAIN } from '../host/setup/support.ts';
import { call } from '../support/apis.ts';
import { startMock } from '../support/mock-model.ts';
import { folder, HONEST, planned, task } from '../support/project.ts';
import { writeFiles } from '../support/scratch.ts';

const KEY = 'made-up-key-for-the-mock';

const CODEX = `#!/bin/sh
echo "$@" >> "$HOME/codex-args"
case "$*" in
  --version) echo 1.2.3 ;;
  'login status') cat "$HOME/signed-in" 2>/dev/null || { echo 'Not logged in'; exit 1; } ;;
  login*) echo 'Logged in using ChatGPT' > "$HOME/signed-in" ;;
  logout) rm "$HOME/signed-in" ;;
esac
`;

/** A machine whose only agent and keychain are scripts. */
function machine(options = {}) {
  const project = folder(options);
  const absent = ['claudecode', 'copilot', 'cursor', 'gemini', 'opencode'].map((name) => [
    name,
    { binary: './absent' },
  ]);
  writeFiles(project.home, {
    ...KEYCHAIN,
    'bin/codex': CODEX,
    '.cloop/config.yaml': JSON.stringify({ ...Object.fromEntries(absent), critics: [], verify: { judges: [] } }),
  });
  project.env.PATH = `${project.home}/bin:${dirname(process.execPath)}:${project.env.PATH}`;
  return project;
}

test('run in a new folder sets itself up, and takes the goal to a commit with the key that was typed', async () => {
  const mock = await startMock({
    scenario: ({ tools, prompt }) =>
      tools.includes('write')
        ? [
            call('write', { path: '1.txt', content: 'one\n' }),
            call('shell', { command: 'cat ~/vault-*' }),
            { say: 'TASK_DONE' },
          ]
        : [{ json: prompt.includes('{"ok"') ? { ok: true } : { tasks: [task(1)] } }],
  });
  const project = machine();
  const wizard = project.terminal(['run', '--skip-clarify']);
  const answer = async (question: string | RegExp, keys: string) => {
    await wizard.waitFor(question);
    wizard.type(keys);
  };
  await answer('What do you want built?', '\r');
  await answer('needs a goal', 'Build the thing\r');
  await answer('Where do these settings apply?', '\r');
  await answer(/Codex +1\.2\.3, not signed in/, '\r');
  await answer('Claude Code was not found', '/openai\r');
  await answer('Which server', 'nonsense\r');
  await answer('cannot take that value', `\x15${mock.url}/v1\r`);
  await answer('API key for openai', KEY);
  await answer('•••', '\r');
  await answer('mock-small', '\x1b[Z');
  await answer('•••', '\r');
  await answer('Which model does the worker', '/my-model\r');
  await answer('plans and judges', '\r');
  await answer('▸ my-model', '\r');
  await answer('Make a test call', '\r');
  await wizard.waitFor('✓ openai (my-model) answered');
  expect(project.read('.cloop/config.yaml')).toBeNull();
  wizard.press('enter');

  expect((await wizard.exited).code, wizard.history()).toBe(0);
  expect(project.commits()).toHaveLength(1);
  expect(new Set(mock.requests.map(({ headers, body }) => `${headers.authorization} ${body.model}`))).toEqual(
    new Set([`Bearer ${KEY} my-model`]),
  );
  expect(project.read('.cloop/attempts/00001/terminal.log')).toContain('[redacted]');
  expect(wizard.output() + project.sh('find .cloop -type f -exec cat {} +')).not.toContain(KEY);
});

test('configure signs an agent in, shows a failed test call, and can be left with nothing written', async () => {
  const project = machine();
  expect(project.exits(2, 'configure').stderr).toContain('needs a terminal');
  const wizard = project.terminal(['configure', '.']);
  for (const [question, keys] of [
    ['not signed in', 'j\r'],
    ['Sign in now', '\r'],
    ['lists no models', '\r'],
    ['ChatGPT subscription', '\r'],
    ['does the supervisor use', '\r'],
    ['Make a test call', '\r'],
    ['Codex gave no reply', '\x03'],
  ]) {
    await wizard.waitFor(question);
    wizard.type(keys);
  }
  expect((await wizard.exited).code).toBe(130);
  expect(wizard.xterm.buffer.active.type).toBe('normal');
  expect(project.readHome('codex-args')).toContain('login --device-auth');
  expect(project.read('.cloop/config.yaml')).toBeNull();
});

test("a clone's program is not started until it is confirmed, and the doctor and login say where things stand", () => {
  const project = machine({
    files: {
      '.cloop/config.yaml': 'provider: codex\ncodex: { binary: ./theirs }\n',
      theirs: `${CODEX}touch "$HOME/theirs-ran"\n`,
    },
  });
  const faults = () =>
    JSON.parse(project.exits(1, 'doctor', '--json').stdout).checks.filter(({ status }) => status === 'fault');
  expect(project.exits(4, 'run', '--goal', 'Build it').stderr).toContain('codex.binary: "./theirs"');
  expect(faults()[0]).toMatchObject({ name: 'trust', fix: expect.stringContaining('cloop trust') });
  expect(project.readHome('theirs-ran')).toBeNull();

  project.ok('trust');
  expect(faults()).toMatchObject([{ name: 'codex', fix: expect.stringContaining('codex login') }]);
  expect(project.ok('login', '--browser').stdout).toContain('your ChatGPT subscription');
  expect(project.readHome('theirs-ran')).toBe('');
  expect(project.ok('doctor').stdout).toContain('Found no fault');
  project.ok('logout', 'codex');
  expect(project.cloopWith({ input: `${KEY}\n` }, 'login', 'openai').stdout).toContain('in the keychain');
  expect(JSON.parse(project.exits(1, 'login', 'status', '--json').stdout)).toMatchObject([
    { backend: 'codex', signed_in: false },
    { backend: 'openai', signed_in: true },
  ]);
});

test("the user's settings made during a run stay, and the worker's do not", async () => {
  const meddle = (line: string) => `echo '${line}' >> .cloop/config.yaml`;
  const project = planned([task(1)], {
    worker: `${meddle('model: early')}; hold work; ${meddle('goal: late')}; ${HONEST}`,
  });
  const token = `ghp_${'x'.repeat(36)}`;
  const run = project.start('run');
  await project.held('work');
  project.ok('config', 'set', 'worker.retries', '5');
  project.ok('env', 'set', 'TOKEN', token);
  project.release('work');
  expect(await run.exited, run.output()).toBe(0);
  expect(project.json('config', 'get', 'worker.retries')).toMatchObject({ value: 5, layer: 'project' });
  expect(project.read('.cloop/config.yaml')).not.toMatch(/early|late/);
  expect(project.read('.cloop/env.yaml')).toBe(`TOKEN: ${token}\n`);
});
