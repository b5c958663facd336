import { expect, test } from 'vitest';
import { folder, task } from '../../support/project.ts';

test("init's flags make the repository, and set the project's model, plan and time limit", () => {
  const project = folder({ git: false, worker: 'hold forever', config: { goal: 'From the config' } });
  project.ok('init', '--git-init', '--template', 'cli-tool', '--provider', 'ollama', '--model', 'small');
  expect(project.sh('git rev-parse --show-toplevel')).toBe(project.dir);
  expect(project.read('.cloop/config.yaml')).toMatch(/provider: ollama\nmodel: small/);
  expect(project.json('plan', 'history')).toMatchObject([{ reason: 'Started from the template cli-tool' }]);

  project.reply('plan', { tasks: [task(1)] });
  project.ok('init', '--force', '--provider', 'command', '--max-minutes', '0.003');
  expect(project.exits(1, 'run').stdout).toContain('ran past its time limit of 180ms');
  expect(project.json('goal')).toEqual({ goal: 'From the config', queue: [] });
});

test('in a terminal, --skip-clarify and --no-interactive keep init and run from asking', async () => {
  const project = folder({ git: false, config: { objective: 'From the config' } });
  const shown = async (...args: string[]) => {
    const terminal = project.terminal(args);
    expect((await terminal.exited).code, terminal.history()).toBe(0);
    return terminal.history();
  };
  const clarifies = async (...flags: string[]) =>
    (await shown('run', '--dry-run', ...flags)).includes('To the supervisor, to clarify');

  expect(await shown('run', '--dry-run')).toMatch(/to clarify[\s\S]*From the config/);
  expect([await clarifies('--skip-clarify'), await clarifies('--no-interactive')]).toEqual([false, false]);
  expect(await shown('init', '--no-interactive', '--skip-clarify')).toContain('With no git repository here');
  expect(await clarifies()).toBe(false);
});

test('init -i opens the wizard though it has a goal, and configure --global does not ask where', async () => {
  const absent = ['claudecode', 'codex', 'copilot', 'cursor', 'gemini', 'opencode'].map((name) => [
    name,
    { binary: './absent' },
  ]);
  const project = folder({ config: Object.fromEntries(absent) });
  for (const [args, first] of [
    [['init', '-i', 'Build it'], /What do you want built\?[\s\S]*Build it/],
    [['configure', '--global'], /Claude Code/],
  ]) {
    const wizard = project.terminal(args);
    await wizard.waitFor(first);
    wizard.press('ctrl+c');
    expect((await wizard.exited).code).toBe(130);
  }
});

test('demo --plain prints lines in a terminal, and leaves the screen as it is', async () => {
  const project = folder({ git: false });
  const demo = project.terminal(['demo', '--plain'], { env: { ...project.env, TMPDIR: project.dir } });
  await demo.waitFor('Ctrl+C pauses');
  expect([demo.history(), demo.xterm.buffer.active.type]).toEqual([expect.stringMatching(/^Demo: scripted/), 'normal']);
  demo.press('ctrl+c');
  expect((await demo.exited).code).toBe(130);
});
