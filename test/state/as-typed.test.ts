import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseReviewer } from '../../src/state/model/proof/reviewer.ts';
import { loadConfig, writeConfig } from '../../src/state/store/config.ts';
import { findKey, readValue } from '../../src/state/store/config-keys.ts';
import { loadEnv, writeEnv } from '../../src/state/store/env.ts';
import { importPlan } from '../../src/state/store/importers/index.ts';
import { layoutOf } from '../../src/state/store/layout.ts';
import { scratchDir, writeFiles } from '../support/scratch.ts';

const WORDS = [
  '3.10',
  '01234',
  '1e3',
  '0x1F',
  'no',
  'True',
  'true',
  '1_000',
  '2026-03-02',
  '12345678901234567891',
  '+1',
  '7',
];

function folder(files: Record<string, string>) {
  const dir = scratchDir();
  writeFiles(dir, files);
  return layoutOf(dir, join(dir, 'home'));
}

test('env.yaml is read as typed, and stays so when another variable is set', () => {
  const values = Object.fromEntries([...WORDS, 'null', '~', ''].map((word, index) => [`V${index}`, word]));
  const lines = Object.entries(values).map(([name, value]) => `${name}: ${value}`);
  const layout = folder({ '.cloop/env.yaml': `${lines.join('\n')}\nTRUE: 1` });
  writeEnv(layout, { NEW: '0.50', TRUE: '2' });
  expect(loadEnv(layout)).toEqual({ ...values, NEW: '0.50', TRUE: '2' });
});

test('a config keeps text as typed and numbers as numbers, through an edit', () => {
  const layout = folder({
    '.cloop/config.yaml': `model: 4.10
judge: {threshold: 0.80}
codex: &cli {args: [${WORDS}]}
gemini: *cli
notify: {headers: {X-Shop: 007, X-Test: true}}
prices: {4.10: {input: 1.50, output: 1e1}}
verify: {commands: [{run: true, cwd: 1.10, hidden: True}], mutation_budget: 0.0}`,
  });
  writeConfig(layout, { 'gemini.model': '2.50' });
  expect(loadConfig(layout).config).toMatchObject({
    ...{ model: '4.10', judge: { threshold: 0.8 }, codex: { args: WORDS, model: '' } },
    ...{ gemini: { args: WORDS, model: '2.50' }, prices: { '4.10': { input: 1.5, output: 10 } } },
    notify: { headers: { 'X-Shop': '007', 'X-Test': 'true' } },
    verify: { commands: [{ run: 'true', cwd: '1.10', hidden: true }], mutation_budget: 0 },
  });
  expect(readValue(findKey('codex.args'), ['[-v, 1.10]'])).toEqual(['-v', '1.10']);
  expect(() => loadConfig(folder({ '.cloop/config.yaml': 'worktree: {setup: false}' }))).toThrow('worktree.setup');
});

test("a judge's front matter does too", () => {
  const judge = parseReviewer('---\nmodel: 4.10\nmetrics: {taste: 0.50}\n---\nTaste it.', 'a.md', 'a');
  expect(judge).toMatchObject({ model: '4.10', metrics: { taste: 0.5 } });
});

test.each(['', 'x'.repeat(200_000)])('so does a plan, small or large: %#', (goal) => {
  const yaml = `goal: a${goal}\ntasks:\n- {id: 1.1, title: 2.0, tags: [${WORDS}]}\n- {id: 1.10, title: b, priority: 02}\n- {id: 2, title: c, depends_on: [1.10]}`;
  const json = `{"goal": "a${goal}", "tasks": [{"id": 12345678901234567891, "title": 2.0}, {"id": 12345678901234567892, "title": "b"},\n{"id": 2, "title": "c", "depends_on": [12345678901234567892]}]}`;
  expect(importPlan(yaml, 'a.yaml').tasks).toMatchObject([
    { title: '2.0', tags: WORDS },
    { priority: 2 },
    { depends_on: [2] },
  ]);
  expect(importPlan(json, 'a.json').tasks).toMatchObject([{ title: '2.0' }, {}, { depends_on: [2] }]);
  expect(() => importPlan(json.replace('"title": "c"', '"title": "c", "title": "d"'), 'a.json')).toThrow('given twice');
});

test('and JSON lines', () => {
  const { tasks } = importPlan('{"id": 1.1, "title": 1.0}\n{"id": 1.10, "title": "b", "depends_on": [1.1]}', 'a.jsonl');
  expect(tasks).toMatchObject([{ title: '1.0' }, { depends_on: [1] }]);
});
