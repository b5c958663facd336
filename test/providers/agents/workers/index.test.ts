import { expect, test } from 'vitest';
import { missingAgent } from '../../../../src/providers/agents/availability.ts';
import { CloopError } from '../../../../src/state/model/common/errors.ts';
import { agents } from '../../../support/agents.ts';

const noKey = () => undefined;
const files = { claude: '#!/bin/sh\n', 'notes.txt': 'not a program' };
const claudecode = { binary: './claude' };

test.each([
  [{ provider: 'anthropic', anthropic: { api_key_env: 'NO_SUCH_KEY' } }, /Set NO_SUCH_KEY/],
  [{ provider: 'command' }, /command\.worker is not set/],
  [{ provider: 'command', command: { worker: './notes.txt' } }, /chmod \+x \.\/notes\.txt/],
  [{ provider: 'command', command: { worker: 'notes.txt' } }, /not in PATH/],
  [{ claudecode: { binary: './gone' } }, /npm install -g @anthropic-ai\/claude-code/],
])('a worker that cannot run says how to get one: %j', (settings, fix) => {
  const { workers, config, root } = agents(settings, files);
  expect(() => workers.get(null)).toThrow(CloopError);
  expect(() => workers.get(null)).toThrow(fix);
  expect(missingAgent({ backend: config.provider, config }, root, noKey)).toMatch(fix);
});

test('a task can name another worker, by any of its names', () => {
  const { workers, config, root } = agents({ provider: 'command', command: { worker: 'sh' }, claudecode }, files);
  expect(missingAgent({ backend: config.provider, config }, root, noKey)).toBeNull();
  expect(workers.get(null).label).toBe('command (sh)');
  expect(workers.get('claude_code').name).toBe('claudecode');
  expect(() => workers.get('clod')).toThrow('There is no worker called "clod". Use one of: claudecode, ');
});

test.each([
  ['auto', false, 'headless'],
  ['auto', true, 'interactive'],
  ['headless', true, 'headless'],
  ['interactive', false, 'interactive'],
])('mode %s, from the TUI: %s', (mode, interactive, chosen) => {
  const { workers } = agents({ claudecode, worker: { mode, model: 'sonnet' } }, files, { interactive });
  expect(workers.get(null).label).toBe(`claudecode (sonnet, ${chosen})`);
});

test('Cursor and a program of your own report only at their end', () => {
  const { workers } = agents({ claudecode, cursor: claudecode, command: { worker: 'sh' } }, files);
  expect(['claudecode', 'cursor', 'command'].filter((name) => workers.get(name).reportsAsItGoes)).toEqual([
    'claudecode',
  ]);
});

test('a CLI with no end-of-turn signal runs headless, also from the TUI', () => {
  const { workers } = agents({ gemini: claudecode, codex: claudecode }, files, { interactive: true });
  expect(workers.get('gemini')).toMatchObject({ label: 'gemini (headless)', canTakeOver: true });
  expect(workers.get('chatgpt')).toMatchObject({ label: 'codex (interactive)', canTakeOver: false });
});
