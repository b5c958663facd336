import { expect, test } from 'vitest';
import { MODELS, scriptedAcp, shell } from '../../support/acp.ts';
import { folder, planned, task } from '../../support/project.ts';
import { writeFiles } from '../../support/scratch.ts';

const WORK = [shell('echo done > 1.txt'), { say: 'TASK_DONE' }];
const SIGNED_OUT = { 'session/new': [{ error: { code: -32000, message: 'Authentication required' } }] };
const using = ({ command }, more = {}) => ({
  config: { provider: 'mine', profiles: { mine: { backend: 'acp', command } }, ...more },
});

test('an ACP agent plans a goal, does the work and judges it', () => {
  const scores = { metrics: [{ metric_name: 'criteria_met', score: 1, justification: 'It does.' }] };
  const agent = scriptedAcp({
    when: { '{"metrics"': [{ say: JSON.stringify(scores) }], 'Your task: #1': WORK },
    'session/prompt': [{ say: JSON.stringify({ tasks: [task(1)] }) }],
  });
  const project = folder(using(agent, { verify: { judges: ['acceptance'] } }));
  project.ok('init', 'Build the thing');
  expect(project.ok('run', '--skip-clarify').all).toContain('cost unknown');
  expect(project.tasks()).toMatchObject([{ status: 'done', proof: 'verified', attempts: 1 }]);
  expect(agent.heard('session/prompt')).toHaveLength(3);
});

test.each([
  ['a 401 that comes as text', [{ say: 'Error: Authentication failed (HTTP 401).' }], 'not signed in'],
  ['a denial with nobody to ask', WORK, 'denied permission to use Run'],
])('%s pauses the run, and spends no attempt', (_, steps, words) => {
  const project = planned(
    [task(1)],
    using(scriptedAcp({ 'session/prompt': steps }), { worker: { permissions: 'ask' } }),
  );
  expect(project.exits(4, 'run').all).toContain(words);
  expect(project.tasks()).toMatchObject([{ status: 'pending', attempts: 0 }]);
});

test('under ask, a request for permission calls the user in the workbench', async () => {
  const project = planned(
    [task(1)],
    using(scriptedAcp({ 'session/prompt': WORK }), { worker: { permissions: 'ask' } }),
  );
  const tui = project.terminal(['tui', '--start'], { cols: 140, rows: 40 });
  await tui.waitFor('needs you');
  expect(project.status().needs_you).toEqual([1]);
  tui.press('i');
  await tui.waitFor(/typing/i);
  await tui.waitFor('Allow this?');
  tui.type('y\r');
  await tui.waitFor('COMPLETE');
  expect(project.tasks()).toMatchObject([{ status: 'done', proof: 'verified' }]);
});

test('doctor and login status say how an agent stands, and send it no prompt', () => {
  const agent = scriptedAcp({});
  const project = folder(using(agent));
  expect(project.json('login', 'status')).toMatchObject([{ backend: 'mine', version: '1.2.3', fix: null }]);
  agent.rewrite(SIGNED_OUT);
  const { checks } = JSON.parse(project.exits(1, 'doctor', '--json').stdout);
  expect(checks.find(({ name }) => name === 'mine')).toMatchObject({
    status: 'fault',
    detail: 'mine 1.2.3, not signed in',
  });
  agent.rewrite({ initialize: [{ exit: 2 }] });
  expect(project.exits(1, 'login', 'status').all).toContain('profiles.mine.command');
  expect(agent.heard('session/prompt')).toEqual([]);
});

test('doctor and the wizard find an agent on the PATH, and the wizard writes its profile', async () => {
  const agent = scriptedAcp({ settings: MODELS, 'session/prompt': [{ say: '{"ok": true}' }] });
  const project = folder();
  writeFiles(project.home, { 'bin/qwen': agent.program });
  project.env.PATH = `${project.home}/bin:${project.env.PATH}`;
  expect(project.ok('doctor').all).toContain('Qwen Code is on the PATH');
  expect(agent.heard()).toEqual([]);

  const wizard = project.terminal(['configure']);
  for (const [question, keys] of [
    ['Where do these settings apply?', '\r'],
    [/An ACP agent .*Qwen Code/, '/ACP\r'],
    ['qwen --acp', '/qwen\r'],
    ['large', '/large\r'],
    ['plans and judges', '\r'],
    ['Which ACP agent is the supervisor?', '\r'],
    ['▸ large', '\r'],
    ['Make a test call', '\r'],
    ['✓ qwen (large) answered', '\r'],
  ]) {
    await wizard.waitFor(question);
    wizard.type(keys);
  }
  expect((await wizard.exited).code, wizard.history()).toBe(0);
  expect(agent.heard('session/set_config_option')).toMatchObject([{ params: { value: 'large' } }]);
  expect(project.ok('config', 'get', 'provider').stdout.trim()).toBe('qwen');
  expect(project.ok('config', 'get', 'profiles.qwen.command').stdout).toContain('--acp');
  expect(project.ok('doctor').all).toContain('Qwen Code 1.2.3, answers over ACP');
});
