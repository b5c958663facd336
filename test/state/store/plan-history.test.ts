import { cpSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { snapshotOf } from '../../../src/state/model/plan/history.ts';
import { PlanHistory } from '../../../src/state/store/plan-history.ts';
import { projectOf } from '../../support/model.ts';
import { scratchDir, writeFiles } from '../../support/scratch.ts';

function historyIn(dir: string) {
  const open = () => new PlanHistory((name) => join(dir, name));
  const files = () => readdirSync(join(dir, 'plan-history')).map((name) => join(dir, 'plan-history', name));
  return {
    open,
    files,
    add: (snapshot, history = open()) => history.add(snapshot, (name, text) => writeFiles(dir, { [name]: text })),
    bytes: () => files().reduce((sum, file) => sum + statSync(file).size, 0),
  };
}

/** Each version edits, moves, removes or adds a task. */
function versions(count: number) {
  const project = projectOf(...Array(count).fill({ description: 'tide '.repeat(200) }));
  const all = [{ ...snapshotOf(project, { time: '1', author: 'user', reason: '' }), version: 1 }];
  for (let version = 2; version <= count; version++) {
    const { tasks } = all.at(-1);
    const at = (version * 7) % tasks.length;
    const edits = [
      tasks.with(at, { ...tasks[at], title: `Title ${version}` }),
      [tasks[at], ...tasks.toSpliced(at, 1)],
      tasks.toSpliced(at, 1),
      [...tasks, { ...tasks[at], id: count + version, serial: count + version }],
    ];
    all.push({ ...all[0], version, time: String(version), tasks: edits[version % 4] });
  }
  return all;
}

test('every version opens as it was saved, and ten times the plan and edits take about ten times the disk', () => {
  const [small, large] = [12, 120].map((count) => {
    const history = historyIn(scratchDir());
    const [all, writer] = [versions(count), history.open()];
    for (const snapshot of all) history.add(snapshot, snapshot.version % 10 ? writer : undefined);
    for (const snapshot of all.filter(({ version }) => version % 7 === 1))
      expect(history.open().open(snapshot.version)).toEqual(snapshot);
    return history.bytes();
  });
  expect(large / small).toBeLessThan(12);
});

test('a version whose base is damaged or replaced is refused, and the next is written in full', () => {
  const dir = scratchDir();
  const history = historyIn(dir);
  const [first, second, third] = versions(3);
  for (const snapshot of [first, second, { ...first, time: 'later' }]) history.add(snapshot);
  expect(() => history.open().open(2)).toThrow('is damaged');
  history.add(third);
  expect(history.open().open(3)).toEqual(third);
});

test('a history in format 1 is rewritten at the next edit, and opens the same', () => {
  const dir = scratchDir();
  cpSync(join(import.meta.dirname, '../../e2e/fixtures/format-1/state'), dir, { recursive: true });
  const history = historyIn(dir);
  const before = history.files().map((file) => JSON.parse(readFileSync(file, 'utf8')));
  const bytes = history.bytes();
  history.add({ ...history.open().open(before.length), version: before.length + 1, time: 'now' });
  expect(before.map(({ version }) => history.open().open(version))).toMatchObject(before);
  expect(history.files().map((file) => JSON.parse(readFileSync(file, 'utf8')).format)).not.toContain(1);
  expect(history.bytes()).toBeLessThan(bytes);
});

test('a newer format is refused, and left as it is', () => {
  const dir = scratchDir();
  writeFiles(dir, { 'plan-history/000001.json': '{"format":3}' });
  const history = historyIn(dir);
  expect(() => history.add(versions(2)[1])).toThrow('from a newer cloop');
  expect(history.files().map((file) => readFileSync(file, 'utf8'))).toEqual(['{"format":3}']);
});
