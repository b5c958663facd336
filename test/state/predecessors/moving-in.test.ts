import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { parse } from 'yaml';
import { moveInto } from '../../../src/host/services/moving-in.ts';
import { stepsIn } from '../../../src/state/model/run/journal.ts';
import { layoutOf } from '../../../src/state/store/layout.ts';
import { loadProject } from '../../../src/state/store/project-file.ts';
import { ProjectReader } from '../../../src/state/store/reader.ts';
import { scratchDir, writeFiles } from '../../support/scratch.ts';
import { API_KEY, GO_CONFIG, writeDatabase } from './go-cloop.ts';

let home: string;
beforeEach(() => {
  home = scratchDir();
  vi.stubEnv('HOME', home);
  vi.stubEnv('GOOLOOP_GLOBAL_CONFIG', '');
  return () => vi.unstubAllEnvs();
});

function folder(files = {}) {
  const root = scratchDir();
  writeFiles(root, files);
  const layout = layoutOf(root, join(home, '.cloop'));
  const read = (name: string) => readFileSync(join(root, name), 'latin1');
  return {
    ...{ root, layout, read },
    move: async () => (await moveInto(layout))?.join('\n'),
    project: () => loadProject(layout)?.project,
    config: () => parse(read('.cloop/config.yaml')),
  };
}

describe('from Go cloop', () => {
  const FILES = {
    '.cloop/config.yaml': GO_CONFIG,
    '.cloop/tasks/1-find-hives.md': 'All the output',
    '.cloop/clarification.json': '[{"question": "Wild ones?", "answer": "No"}, {"question": "Units?", "answer": ""}]',
  };
  const stateJson = (tasks, more = {}) =>
    JSON.stringify({ goal: 'Old goal', status: 'complete', steps: null, plan: { tasks }, ...more });

  test('the database and its log become the project, and stay byte for byte', async () => {
    const { layout, read, move, project, config } = folder(FILES);
    writeDatabase(layout.dir);
    const originals = () => [
      read('.cloop/state.db'),
      read('.cloop/state.db-wal'),
      readdirSync(layout.dir).filter((name) => name.startsWith('state')),
    ];
    const before = originals();
    const told = await move();

    expect(originals()).toEqual(before);
    expect(project()).toMatchObject({
      ...{
        goal: 'Count the bees',
        status: 'paused',
        phase: 'execute',
        skip_clarify: true,
        max_minutes: 20,
        max_steps: null,
      },
      counters: { task: 4, step: 1, question: 2 },
      totals: { steps: 1, usage: { input_tokens: 100, cost_usd: 0.25 } },
      questions: [{ text: 'Wild ones?', answer: 'No' }, { status: 'skipped' }],
    });
    expect(project().plan.tasks).toMatchObject([
      { id: 1, status: 'done', proof: 'unverified', tags: ['field'], steps: [1] },
      { id: 4, status: 'pending', depends_on: [1], deadline: '2026-06-01T23:59:59.000Z' },
    ]);
    const records = new ProjectReader(layout);
    expect(stepsIn(records.journal())).toMatchObject([
      { step: 1, task_id: 1, duration: '1m42s', output: 'Used [redacted]' },
    ]);
    expect(records.snapshot(records.history()[0].version).tasks).toHaveLength(2);

    expect(config()).toEqual({
      ...{
        format: 1,
        provider: 'anthropic',
        anthropic: { model: 'large' },
        hooks: { post_task: 'make test' },
        max_parallel: 64,
      },
      ...{ supervisor: { timeout: '10m0s' }, worker: { timeout: '10m0s' }, budget: { daily_usd_limit: 2.5 } },
    });
    expect(told).toContain('anthropic.api_key, hooks.pre_task, notify.slack_webhook. Set ANTHROPIC_API_KEY');
    expect(told).toContain('left out: anthropic.top_p.');
    expect(told).not.toContain(API_KEY);
    for (const [name, text] of Object.entries(FILES)) expect(read(name.replace('/', '/before-moving-in/'))).toBe(text);
    expect(statSync(join(layout.dir, 'before-moving-in/config.yaml')).mode & 0o077).toBe(0);
    expect(await move()).toBe('');
  });

  test('a move that stopped after replacing the config starts again, and loses nothing', async () => {
    const { layout, read, move, project, config } = folder(FILES);
    writeDatabase(layout.dir);
    mkdirSync(join(layout.dir, 'plan-history/000001.json'), { recursive: true });
    await expect(move()).rejects.toThrow('Cannot write');
    expect([project(), config().format]).toEqual([undefined, 1]);

    rmSync(join(layout.dir, 'plan-history'), { recursive: true });
    expect(await move()).toContain('Set ANTHROPIC_API_KEY');
    expect(read('.cloop/before-moving-in/config.yaml')).toBe(GO_CONFIG);
    expect(config().hooks).toEqual({ post_task: 'make test' });
    expect(read('.cloop/events.jsonl').match(/step\.ended.*\[redacted\]/g)).toHaveLength(1);
  });

  test("the active session is the one that moves, with the database's copy of the config", async () => {
    const { layout, move, project, config } = folder({
      '.cloop/active_session': 'spring\n',
      '.cloop/state.json': stateJson([]),
    });
    writeDatabase(join(layout.dir, 'sessions/spring'));
    await move();
    expect([project().goal, config().max_parallel]).toEqual(['Count the bees', 3]);
  });

  test.each([
    ['2026-04-01T00:00:00Z', 'Count the bees'],
    ['2026-07-01T00:00:00Z', 'Old goal'],
  ])('beside a database, a state.json saved at %s gives "%s"', async (updated_at, goal) => {
    const { layout, move, project } = folder({ '.cloop/state.json': stateJson([], { updated_at }) });
    writeDatabase(layout.dir);
    const later = new Date(Date.now() + 60_000);
    utimesSync(join(layout.dir, 'state.json'), later, later);
    await move();
    expect(project().goal).toBe(goal);
  });

  test('a plan that Go cloop never checked is made sound, and gates for people hold', async () => {
    const tasks = [
      { id: 1, title: 'a', status: 'failed', depends_on: [2, 9] },
      { id: 2, title: 'b', status: 'timed_out', depends_on: [1] },
      { id: 2, title: '', status: 'pending', kind: 'human_gate', condition: '$ test -f x' },
    ];
    const { move, project } = folder({ '.cloop/state.json': stateJson(tasks) });
    expect(await move()).toContain('dropped: 1 on 9, 1 on 2.');
    expect(project().status).toBe('failed');
    expect(project().plan.tasks).toMatchObject([
      { depends_on: [] },
      { depends_on: [1], status: 'timed_out' },
      { id: 3, status: 'failed', description: expect.stringContaining('test -f x') },
    ]);
  });

  test.each([
    [{ '.cloop/state.db': 'This is no database, whatever its name.' }, 'state.db cannot be read'],
    [{ '.cloop/state.json': '{"goal": "cut sh' }, 'state.json is not valid JSON'],
    [{ '.cloop/state.json': stateJson([]), '.cloop/config.yaml': 'a: 1\nb: [' }, 'config.yaml:2'],
  ])('what cannot be read is named, and nothing is written: %#', async (files, message) => {
    const { layout, move } = folder(files);
    await expect(move()).rejects.toThrow(message);
    expect(readdirSync(layout.dir)).toHaveLength(Object.keys(files).length);
  });
});

describe('from goloop', () => {
  const CHECKPOINT =
    '# Goloop — Checkpoint\n\n## Goal\n\nMap the orchard\n\n**Phase:** build\n\n## Completed\n\n- Rows\n\n## Next Steps\n\n- Trees\n';

  test('its layers of config become one, and its notes come along', async () => {
    writeFiles(home, {
      '.goloop/config.yaml':
        'supervisor: {backend: anthropic, base_url: "http://localhost:1/v1", temperature: 0.2}\nloop: {max_iterations: 9, pause_seconds: 1}',
    });
    const files = {
      '.goloop/config.yaml':
        'objective: |\n  Prune\nworker: {backend: claude_code, timeout_seconds: 90}\nclaude_code: {model: small}\nloop: {max_iterations: 12, interactive: false}\npaths: {output_dir: app, user_context: answers.md}',
      '.goloop/checkpoint.md': CHECKPOINT,
      '.goloop/answers.md': '**Answer:**\nApples',
    };
    const { root, read, move, project, config } = folder(files);
    expect(await move()).toContain('left out: supervisor.temperature.');
    expect(project().goal).toBe('Prune');
    expect(config()).toEqual({
      ...{ format: 1, mode: 'supervise', goal: 'Prune', paths: { output_dir: 'app' }, claudecode: { model: 'small' } },
      ...{
        supervisor: { backend: 'anthropic' },
        anthropic: { base_url: 'http://localhost:1' },
        worker: { backend: 'claudecode', timeout: '90s' },
      },
      loop: { max_iterations: 12, pause_seconds: 1, interactive: false },
    });
    expect(read('.cloop/checkpoint.md')).toMatch(/## Next Steps\n\n- Trees\n\n## Completed \(earlier\)\n\n- Rows/);
    expect(read('.cloop/user_context.md')).toContain('Apples');
    for (const [name, text] of Object.entries(files)) expect(readFileSync(join(root, name), 'utf8')).toBe(text);
  });

  test("the goal may be only in the checkpoint, and a config of cloop's own keeps its values", async () => {
    const { read, move, project, config } = folder({
      '.goloop/checkpoint.md': CHECKPOINT,
      '.goloop/config.yaml': 'loop: {max_iterations: 3}\nclaude_code: {model: small}',
      '.cloop/config.yaml': '# Ours\nclaudecode: {model: large}\nloop:\n',
    });
    await move();
    expect(project().goal).toBe('Map the orchard');
    expect(config()).toMatchObject({ mode: 'supervise', claudecode: { model: 'large' }, loop: { max_iterations: 3 } });
    expect(read('.cloop/config.yaml')).toContain('# Ours');
  });

  test('a saved goal brings its own notes, and with no goal there is nothing to move', async () => {
    const { read, move, project } = folder({
      '.goloop/goals/pears.md': 'Grow pears\n',
      '.goloop/goals/pears/user_context.md': 'Green ones',
    });
    await move();
    expect([project().goal, read('.cloop/user_context.md')]).toEqual([
      'Grow pears',
      expect.stringContaining('Green ones'),
    ]);
    expect(await folder({ '.goloop/config.yaml': 'loop: {max_iterations: 3}' }).move()).toBeUndefined();
  });
});
