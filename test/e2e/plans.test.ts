import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { API_KEY, GO_CONFIG, writeDatabase } from '../state/predecessors/go-cloop.ts';
import { folder } from '../support/project.ts';

test('a checklist starts a project, and its export imports again', () => {
  const project = folder({ git: false });
  const input = Buffer.from('\uFEFF# TODO\r\n* [X] Crème\r\n* [ ] Brûlée\r\n', 'utf16le');
  const goalless = project.cloopWith({ input }, 'plan', 'import', '-');
  expect([goalless.code, project.read('.cloop/project.json')]).toEqual([2, null]);
  expect(goalless.stderr).toContain('Add --goal');

  const started = project.cloopWith({ input }, 'plan', 'import', '-', '--goal', 'Dessert');
  expect(started.stderr).toContain('Read stdin as a markdown checklist: 2 tasks (1 done) and no dependencies.');
  project.ok('plan', 'export', '-o', 'plan.md');
  expect(project.read('plan.md')).toContain('# Dessert\n\n- [x] 1. Crème\n- [ ] 2. Brûlée\n');

  project.write({ 'other.md': '# A guess at a goal\n- [x] Tart' });
  project.ok('plan', 'import', 'other.md', '--replace');
  project.ok('plan', 'import', 'plan.md', '--merge');
  expect(project.json('plan', 'export')).toMatchObject({
    goal: 'Dessert',
    tasks: [{ title: 'Tart', status: 'done' }, { id: 2, title: 'Crème', status: 'done' }, { title: 'Brûlée' }],
  });

  writeFileSync(join(project.dir, 'old.md'), '- [ ] a\n- [ ] Crème', 'latin1');
  expect(project.exits(2, 'plan', 'import', 'old.md').stderr).toContain('old.md:2: this is not UTF-8');
  writeFileSync(join(project.dir, 'huge.md'), Buffer.alloc(21 * 1024 * 1024, 'a'));
  expect(project.exits(2, 'plan', 'import', 'huge.md').stderr).toContain('larger than 20 MB');
});

test("Go cloop's folder moves in once, from below and under two commands at once, and then runs", async () => {
  const project = folder({ files: { 'src/a.txt': 'a' } });
  writeDatabase(join(project.dir, '.cloop'));
  project.write({
    '.cloop/config.yaml': GO_CONFIG.replace('provider: anthropic\n', '').replace(/^(hooks|max_parallel).*\n/gm, ''),
  });

  const both = [project.start('-C', 'src', 'status'), project.start('-C', 'src', 'task', 'list')];
  expect(await Promise.all(both.map(({ exited }) => exited))).toEqual([0, 0]);
  for (const { output } of both) expect(output()).toContain('Weigh hives');
  expect(both.filter(({ output }) => output().includes('Moved in from Go cloop'))).toHaveLength(1);
  expect(project.sh('git ls-files --others --exclude-standard')).toBe('.cloop/.gitignore\n.cloop/config.yaml');
  expect(project.read('.cloop/config.yaml')).not.toContain(API_KEY);
  expect(project.exits(2, 'init', 'Something else').stderr).toContain('Count the bees');

  project.configure({ verify: { judges: [] } });
  project.ok('run');
  expect(JSON.parse(project.read('.cloop/project.json')).plan.tasks).toMatchObject([
    { steps: [1] },
    { status: 'done', steps: [2] },
  ]);
});
