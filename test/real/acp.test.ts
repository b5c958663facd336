import { describe, expect, test } from 'vitest';
import { agents, setEnv } from '../support/agents.ts';
import { type ModelRequest, type Step, startMock } from '../support/mock-model.ts';
import { task } from '../support/project.ts';
import { scratchDir } from '../support/scratch.ts';
import { cliEnv } from './clis.ts';
import { realProject } from './project.ts';

function model({ prompt }: ModelRequest): Step[] {
  if (!prompt.includes('Your task: #1')) return [{ json: { tasks: [task(1)] } }];
  return [{ write: { path: '1.txt', content: 'done\n' } }, { shell: 'true' }, { say: 'Wrote it.\nTASK_DONE' }];
}

describe.each([
  ['copilot', '--acp'],
  ['gemini', '--acp'],
  ['opencode', 'acp'],
])('%s over ACP', (name, flag) => {
  const config = { provider: 'agent', profiles: { agent: { backend: 'acp', command: [name, flag] } } };

  async function rigged(scenario, { settings = {}, ...options } = {}) {
    const mock = await startMock({ scenario });
    const rig = agents({ ...config, ...settings }, {}, options);
    setEnv(cliEnv([name], { home: scratchDir(), project: rig.root, url: mock.url }));
    return { ...rig, mock };
  }

  test('plans a goal, takes its task to a verified commit and judges it', async () => {
    const project = await realProject([name], model, config);
    project.ok('init', 'Build the thing');
    const { code, output } = await project.run('--skip-clarify');
    expect(code, output).toBe(0);
    expect(project.tasks()).toMatchObject([{ status: 'done', proof: 'verified', attempts: 1 }]);
    expect(project.sh('git show --name-only --format= HEAD')).toBe('1.txt');
    // OpenCode gives the tokens of its last call only.
    expect(project.json('log')).toMatchObject([{ input_tokens: name === 'opencode' ? 1000 : 3000 }]);
  });

  test('spends no attempt on a 401', async () => {
    const project = await realProject([name], '401', config);
    project.plan([task(1)]);
    expect(await project.run('--no-wait')).toEqual({ code: 4, output: expect.stringContaining('not signed in') });
    expect(project.status()).toMatchObject({ status: 'paused', plan: { tasks: [{ status: 'pending', attempts: 0 }] } });
  });

  test('continues a session in a new process', async () => {
    const rig = await rigged(({ prompt }) => [{ say: prompt.includes('Go on.') ? 'Second.' : 'First.' }]);
    const first = rig.start('Remember the heron.');
    await first.result;
    const second = await rig.resume(first.conversations[0], 'Go on.').result;
    expect(second).toMatchObject({ ending: { text: 'Second.' }, usage: { input_tokens: 1000 } });
    expect(rig.mock.requests.findLast(({ tools }) => tools.length > 0).prompt).toMatch(/heron.*Go on/s);
  });

  test('cannot write during an evaluation', async () => {
    const rig = await rigged([{ shell: 'touch written' }, { say: 'Looked.' }], { read_only: true });
    // OpenCode asks only where its own settings say so.
    setEnv({ OPENCODE_PERMISSION: '{"edit": "ask", "bash": "ask"}' });
    expect((await rig.work('Look around.')).ending).toMatchObject({ kind: 'message', denied_tools: [] });
    expect(rig.has('written')).toBe(false);
  });
});
