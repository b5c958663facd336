import { expect, test } from 'vitest';
import { startMock } from '../../support/mock-model.ts';
import { folder, planned, task } from '../../support/project.ts';
import { installAgents, scored, serving } from './support.ts';

test('flags and keys choose the backend and the model of each side', () => {
  const base = {
    ...{ provider: 'claudecode', claudecode: { model: 'own' }, cursor: { model: 'theirs' } },
    verify: { judges: null },
  };
  const apart = { supervisor: { backend: 'cursor' }, worker: { backend: 'cursor' } };
  const cases = [
    ['', { supervisor: { backend: 'cursor' } }, 'claudecode own', 'cursor theirs'],
    ['--provider cursor --model m', { model: 'ours' }, 'cursor m', 'cursor m'],
    ['--supervisor-backend cursor --supervisor-model s --claude-code-model c', {}, 'claudecode c', 'cursor s'],
    ['--worker-backend cursor --cursor-model c', { model: 'ours' }, 'cursor c', 'claudecode ours'],
    ['--model m', apart, 'cursor m', 'cursor m'],
    ['', { judge: { backend: 'cursor', model: 'j' } }, 'claudecode own', 'cursor j'],
  ];
  const project = planned([...cases, 'left'].map((_, index) => ({ title: `Task ${index}` })));
  const calls = installAgents(project, scored(1));

  for (const [flags, config, worker, supervisor] of cases) {
    project.configure({ ...base, ...config });
    project.exits(3, 'run', '--steps', '1', ...flags.split(' ').filter(Boolean));
    expect(calls(), flags).toEqual([worker.replace(' ', ' worker '), supervisor.replace(' ', ' supervisor ')]);
  }
});

test('a wrong flag is named, and so is the one that was meant', () => {
  const project = folder();
  for (const flag of ['--provider', '--supervisor-backend', '--worker-backend', '--fallback'])
    expect(project.exits(2, 'run', flag, 'nobody').stderr).toContain(`${flag}: there is no backend called "nobody"`);
  expect(project.exits(2, 'run', '--plan').stderr).toContain('Did you mean --plan-only?');
});

test('a supervisor at its usage limit is waited for, or given up on, or stood in for', () => {
  const plan = { tasks: [task(1)] };
  const project = folder({ config: { supervisor: { backend: 'claudecode' } }, replies: { plan } });
  const calls = installAgents(project, plan);
  const asked = 'claudecode supervisor';

  project.sh('echo 2 > ~/limited-claudecode');
  expect(project.ok('run', '--goal', 'Build it', '--plan-only').stderr).toContain('claudecode has hit its usage limit');
  expect([calls(), project.tasks().length]).toEqual([[asked, asked], 1]);

  const replan = ['run', '--replan', '--plan-only'];
  project.sh('echo 3600 > ~/limited-claudecode');
  const refused = project.exits(3, ...replan, '--no-wait');
  expect(refused.stdout).toContain('claudecode has hit its usage limit, until');
  expect(refused.stderr).toContain('The earlier plan is as it was');
  expect(project.exits(3, ...replan, '--timeout', '300ms').stdout).toContain('Reached the --timeout');
  expect([calls(), project.asked('plan')]).toEqual([[asked], []]);

  project.sh('echo 3600 > ~/limited-claudecode');
  project.configure({ supervisor: { backend: 'claudecode' }, router: { fallback: ['cursor'] } });
  project.ok(...replan, '--retry-limited', '--no-wait');
  expect(calls()).toEqual([asked, 'cursor supervisor']);
  project.ok(...replan, '--fallback', 'command');
  expect([calls(), project.asked('plan').length]).toEqual([[], 1]);
});

test("an API's model comes from its own key, or from plan debate --with", async () => {
  const finding = { findings: [{ task_id: 1, problem: 'Its check is weak.' }] };
  const mock = await startMock({ scenario: [{ json: finding }] });
  const project = planned([task(1)], {
    config: { ollama: { base_url: mock.url, model: 'configured' } },
    replies: { revise: { summary: 'It will do.' } },
  });
  await serving(project, 3, 'plan', 'debate', '--with', 'ollama', '--rounds', '2');
  await serving(project, 3, 'plan', 'debate', '--with', 'ollama:named', '--max-rounds', '1');
  expect(mock.requests.map(({ body }) => body.model)).toEqual(['configured', 'configured', 'named']);
});
