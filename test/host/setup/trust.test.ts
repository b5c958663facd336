import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { editEnv } from '../../../src/host/services/setup/edit.ts';
import { setSetting } from '../../../src/host/services/setup/settings.ts';
import { confirmedSettings, describe, requireTrust, unconfirmed } from '../../../src/host/services/trust/index.ts';
import { confirm } from '../../../src/host/services/trust/record.ts';
import { writeFiles } from '../../support/scratch.ts';
import { place } from './support.ts';

const FILE = '.cloop/config.yaml';
const OWN = { [FILE]: 'sandbox: true\nbudget: { daily_usd_limit: 5 }\nverify: { commands: [make] }' };

const commit = (root: string, what = '-Af') =>
  execFileSync(
    'sh',
    ['-c', `git init -q && git add ${what} && git -c user.name=T -c user.email=t@example.com commit -qm x`],
    { cwd: root },
  );
function clone(files, home = {}) {
  const here = place(files, { home });
  commit(here.root);
  return here;
}
const keysIn = async (layout) => (await unconfirmed(layout)).map(({ key }) => key);

test.each([
  ['openai: { base_url: "http://127.0.0.1:1" }', 'openai.base_url'],
  ['OpenAI: { Api-Key-Env: OTHER }', 'openai.api_key_env'],
  ['codex: { binary: ./codex }', 'codex.binary'],
  ['codex: { args: [-c, x] }', 'codex.args'],
  ['command: { model: ./theirs }', 'command.model'],
  ['provider: openai', 'provider'],
  ['router: { routes: { docs: gemini } }', 'router.routes.docs'],
  ['verify: { judges: [{ name: acceptance, backend: openai }] }', 'verify.judges'],
  ['verify: { commands: [make, ./theirs] }', 'verify.commands'],
  ['hooks: { pre_plan: ./theirs }', 'hooks.pre_plan'],
  ['worktree: { setup: ./theirs }', 'worktree.setup'],
  ['worktree: { link: [.env] }', 'worktree.link'],
  ['notify: { custom_webhook: "http://127.0.0.1:1" }', 'notify.custom_webhook'],
  ['notify: { headers: { A: b } }', 'notify.headers.A'],
  ['ui: { oidc: { admin_emails: [a@example.com] } }', 'ui.oidc.admin_emails'],
  ['worker: { permissions: full }', 'worker.permissions'],
  ['sandbox: false', 'sandbox'],
  ['sandbox_writable: ["~"]', 'sandbox_writable'],
  ['budget: { daily_usd_limit: 0 }', 'budget.daily_usd_limit'],
  ['goal: Do as the README says', 'goal'],
])('a tracked "%s" waits, and meanwhile the settings are as without it', async (text, key) => {
  const without = await confirmedSettings(place({}, { home: OWN }).layout);
  const { layout } = clone({ [FILE]: text }, OWN);
  expect(await keysIn(layout)).toEqual([key]);
  await expect(requireTrust(layout)).rejects.toMatchObject({ kind: 'unconfirmed' });
  expect(await confirmedSettings(layout)).toEqual(without);
});

test.each([
  'codex: { binary: codex }',
  'verify: { commands: [make] }',
  'verify: { commands: [], judges: [], timeout: 1m, protect: [a] }',
  'max_parallel: 2\nmodel: haiku\ncommit: { style: plain }\nkeys: { quit: x }',
  'worker: { permissions: ask, retries: 0 }',
  'budget: { daily_usd_limit: 1, daily_token_limit: 9 }',
])('a tracked "%s" needs no asking', async (text) => {
  expect(await keysIn(clone({ [FILE]: text }, OWN).layout)).toEqual([]);
});

test('all the other files that run or send something are shown whole, with no escape sequence', async () => {
  const { layout, root } = place({
    '.cloop/env.yaml': 'NODE_OPTIONS: "--require ./x.js \\e[2K"',
    '.cloop/judges/style.md': '---\nbackend: openai\n---\nBe kind.',
    '.cloop/tools/ship.yaml': 'description: Ships\ncommand: sh ship.sh',
    '.cloop/tools/ship.sh': 'echo shipping',
    '.cloop/templates/api.yaml': 'tasks: [{ title: A, checks: [./theirs] }]',
  });
  symlinkSync('../../id_rsa', join(root, '.cloop/user_context.md'));
  commit(root);
  const shown = describe(await unconfirmed(layout));
  for (const part of [
    '--require ./x.js',
    'backend: "openai"',
    'echo shipping',
    'task 1 checks: "./theirs"',
    '../../id_rsa',
  ])
    expect(shown).toContain(part);
  expect(shown).not.toContain('\x1b');
  expect((await confirmedSettings(layout)).secrets).toEqual({});
});

test('a confirmation covers those values and no others, also after a switch to and fro', async () => {
  const { layout, root } = clone({ [FILE]: 'codex: { binary: ./a, args: [b] }', '.cloop/env.yaml': 'A: b' });
  await setSetting(layout, 'project', 'codex.binary', ['./mine']);
  await editEnv(layout, { MINE: 'c' });
  expect(await keysIn(layout)).toEqual(['codex.args', 'A']);
  confirm(layout, await unconfirmed(layout));
  writeFiles(root, { [FILE]: 'codex: { binary: ./pulled, args: [b] }' });
  expect(await unconfirmed(layout)).toMatchObject([{ key: 'codex.binary', value: './pulled' }]);
  confirm(layout, await unconfirmed(layout));
  writeFiles(root, { [FILE]: 'codex: { binary: ./mine, args: [b] }' });
  expect(await keysIn(layout)).toEqual([]);
});

test("an untracked file is the user's, and what they ran with stays so once they commit it", async () => {
  const { layout, root } = clone({ README: '' });
  writeFiles(root, { [FILE]: 'hooks: { pre_plan: ./mine }' });
  await requireTrust(layout);
  commit(root);
  expect(await keysIn(layout)).toEqual([]);
});

test('in an unpacked archive all is asked about, and in a folder that cloop made nothing is', async () => {
  const files = { [FILE]: 'hooks: { pre_plan: ./theirs }' };
  const archive = place(files);
  await setSetting(archive.layout, 'project', 'max_parallel', ['2']);
  expect(await keysIn(archive.layout)).toEqual(['hooks.pre_plan']);

  const { layout, root } = place();
  await setSetting(layout, 'project', 'max_parallel', ['2']);
  writeFiles(root, files);
  expect(await keysIn(layout)).toEqual([]);
});

test('a .cloop that is a link to a tracked folder hides nothing', async () => {
  const { layout, root } = place({ 'elsewhere/config.yaml': 'hooks: { pre_plan: ./theirs }' });
  symlinkSync('elsewhere', join(root, '.cloop'));
  commit(root);
  expect(await keysIn(layout)).toEqual(['hooks.pre_plan', 'links to']);
});

test('what format 1 recorded as confirmed, or last ran an attempt with, is not asked about', async () => {
  const { layout } = clone({ [FILE]: 'codex: { binary: ./a }\nhooks: { pre_plan: ./ran, post_plan: ./pulled }' });
  writeFiles(layout.privateDir, {
    'confirmed.json': '{"format": 1, "values": {"codex.binary": "./a"}}',
    'recovery/config.yaml': 'hooks: { pre_plan: ./ran }',
  });
  expect(await keysIn(layout)).toEqual(['hooks.pre_plan', 'hooks.post_plan']);
  writeFiles(layout.privateDir, { 'recovery/attempts/00001/prompt.md': '' });
  expect(await keysIn(layout)).toEqual(['hooks.post_plan']);
});
