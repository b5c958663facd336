import { expect, test } from 'vitest';
import { cliLogin, cliLogout, listCliModels, probeCli } from '../../../../src/providers/agents/clis/accounts.ts';
import { agents, setEnv } from '../../../support/agents.ts';

function installed(name: string, script: string, env = {}) {
  const cli = `#!/bin/sh\n[ "$1" = --version ] && echo "Tool v1.2.3." && exit\n${script}\n`;
  const rig = agents({ provider: name, [name]: { binary: './cli', args: ['--mine'] } }, { cli });
  const keys = ['ANTHROPIC_AUTH_TOKEN', 'CODEX_API_KEY', 'CURSOR_API_KEY', 'COPILOT_PROVIDER_BASE_URL'];
  setEnv(Object.fromEntries(keys.map((key) => [key, undefined])));
  return { ...rig, env };
}

const claudeSays = (status: object) => `echo '${JSON.stringify({ loggedIn: true, ...status })}'`;

test.each([
  ['claudecode', claudeSays({ subscriptionType: 'max' }), true, 'subscription'],
  ['claudecode', claudeSays({ subscriptionType: 'max', apiKeySource: 'ANTHROPIC_API_KEY' }), true, 'api'],
  ['claudecode', `${claudeSays({ loggedIn: false })}; exit 1`, false, 'unknown'],
  ['claudecode', 'echo "unknown command"; exit 1', null, 'unknown'],
  ['codex', 'echo "Logged in using ChatGPT" >&2', true, 'subscription'],
  ['codex', 'echo "API key configured - sk-made-***00000" >&2', true, 'api'],
  ['codex', 'echo "Not logged in" >&2; exit 1', false, 'unknown'],
  ['copilot', '', null, 'subscription'],
  ['cursor', 'echo "Not logged in"', false, 'unknown'],
  ['cursor', 'echo "Logged in as someone"', true, 'subscription'],
  ['opencode', 'echo "●  OpenAI oauth"', true, 'subscription'],
  ['opencode', 'echo "●  OpenAI OPENAI_API_KEY"', true, 'api'],
])('%s whose status is: %s', async (name, script, signed_in, route) => {
  const rig = installed(name, script);
  const probe = await probeCli(name, rig);
  expect(probe).toMatchObject({ path: `${rig.root}/cli`, version: '1.2.3', signed_in, billing: { route } });
  expect(probe.fix).toEqual(signed_in === false ? expect.stringContaining('login`') : null);
  expect(probe.billing.text).not.toContain('sk-');
  expect(await rig.workers.get(null).billing()).toMatchObject({ route });
});

test("who pays for a run is told without Codex's slow doctor", async () => {
  const rig = installed('codex', '[ "$1" = doctor ] && touch asked; echo "Not logged in" >&2; exit 1');
  expect((await rig.workers.get(null).billing()).text).toContain('not signed in');
  expect(rig.has('asked')).toBe(false);
  await probeCli('codex', rig);
  expect(rig.has('asked')).toBe(true);
});

test("a key among the project's secrets decides who pays", async () => {
  const worker = installed('codex', 'echo "Logged in using ChatGPT"').workers.get('chatgpt');
  expect(await worker.billing({ CODEX_API_KEY: 'made-up' })).toMatchObject({ route: 'api' });
});

test('one that is missing or broken comes with its fix', async () => {
  const rig = agents({ codex: { binary: './gone' }, gemini: { binary: './cli' } }, { cli: '#!/bin/sh\nexit 1\n' });
  expect(await probeCli('codex', rig)).toMatchObject({ path: null, fix: expect.stringContaining('@openai/codex') });
  expect(await probeCli('gemini', rig)).toMatchObject({ version: null, fix: expect.stringContaining('does not run') });
  expect(() => cliLogin('codex', rig)).toThrow('codex.binary');
});

test("one that only the login shell finds runs with that shell's PATH", async () => {
  const rig = agents(
    { codex: { binary: 'rare-codex' }, gemini: { binary: './rare-codex' } },
    {
      shell: '#!/bin/sh\necho Welcome; PATH="$(dirname "$0")/bin:$PATH"; shift 2; exec sh "$@"\n',
      'bin/rare-codex': '#!/usr/bin/env rare-node\n',
      'bin/rare-node': '#!/bin/sh\necho 4.5.6\n',
    },
  );
  setEnv({ SHELL: `${rig.root}/shell` });
  const found = { path: `${rig.root}/bin/rare-codex`, from_login_shell: true, version: '4.5.6' };
  expect(await probeCli('codex', rig)).toMatchObject(found);
  expect(await probeCli('gemini', rig)).toMatchObject({ path: null });
});

test("signing in and out is the CLI's own command", () => {
  const rig = installed('codex', '');
  const commands = [cliLogin('codex', rig), cliLogin('codex', rig, 'browser'), cliLogout('codex', rig)];
  expect(commands.map(({ argv }) => argv.slice(1).join(' '))).toEqual(['login --device-auth', 'login', 'logout']);
});

test('models are those that the CLI lists', async () => {
  const listing = installed('cursor', 'printf "Available models\\n\\nauto - Auto\\ngpt-5.5 - GPT-5.5 (current)\\n"');
  expect(await listCliModels('cursor', listing)).toEqual(['auto', 'gpt-5.5']);
  expect(await listCliModels('codex', installed('codex', 'exit 2'))).toEqual([]);
});

test('a daemon that keeps the pipes open does not hold up the answer', async () => {
  const daemon = `${process.execPath} -e "const c = require('child_process').spawn('sleep', ['120'], { detached: true, stdio: 'inherit' }); c.unref(); require('fs').appendFileSync('daemons', c.pid + ' ')"`;
  const rig = installed('cursor', `${daemon}; echo "Logged in as someone"`);
  const probe = await probeCli('cursor', rig);
  for (const pid of rig.read('daemons').trim().split(' ')) process.kill(Number(pid));
  expect(probe.signed_in).toBe(true);
});
