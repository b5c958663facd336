import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkpointText, userNotes } from '../../../src/state/store/notebook.ts';
import { parsePatterns } from '../../../src/state/store/shared-learnings.ts';
import { loadTools } from '../../../src/state/store/tools.ts';
import { projectOf } from '../../support/model.ts';
import { scratchDir, writeFiles } from '../../support/scratch.ts';

test("the checkpoint keeps the user's lines and sections, one of cloop's that they reworded included", () => {
  const written = checkpointText(projectOf({}, {}), '');
  const edited = `${written.replace('- #2 Task 2', '- #2 Task 2, but gently').replace('## Blockers\n', '## Blockers\nNo network\n')}\n## Ideas\n\nMore tea\n`;
  const finished = projectOf({ state: { status: 'done' } }, { state: { status: 'done' } });
  const next = checkpointText(finished, checkpointText(finished, edited));
  expect(next).toContain(
    '## Blockers\n\nNo network\n\n## Next Steps\n\n- #2 Task 2, but gently\n\n## Ideas\n\nMore tea\n',
  );
  expect(userNotes(finished, next, '')).toEqual({
    next_steps: ['- #2 Task 2, but gently'],
    blockers: ['No network'],
    context: '',
  });
});

test("another tool's checkpoint keeps its history, and a newer cloop's is refused", () => {
  const theirs =
    '# Notes\n\n## Completed\n\n- The parser\n\n## Blockers\n\n- _(none)_\n\n## Next Steps\n\n- The printer\n';
  expect(checkpointText(projectOf(), checkpointText(projectOf(), theirs))).toContain(
    '- The printer\n\n## Completed (earlier)\n\n- The parser\n\n## Iteration Log',
  );
  expect(() => checkpointText(projectOf(), '<!-- cloop format 2. -->')).toThrow('newer cloop');
});

test('TOON is read with either way of escaping a quote', () => {
  const toon =
    '# Ours\r\npatterns[2]{id,summary,repo}:\r\n  P-001,"Say ""now"", not later",*\r\n  P-002,"Say \\"when\\"",*\r\n';
  expect(parsePatterns(toon, 'a.toon').map(({ text }) => text)).toEqual(['Say "now", not later', 'Say "when"']);
});

test("a tool's digest follows the scripts that it runs, and no other file", () => {
  const root = scratchDir();
  const load = (files) => {
    writeFiles(root, files);
    return loadTools(root, join(root, '.cloop/tools'));
  };
  const digest = (files) => load(files).tools[0].digest;
  const first = digest({
    '.cloop/tools/count.yaml': 'description: Counts\ncommand: sh bin/count.sh data.csv',
    'bin/count.sh': 'wc',
    'data.csv': '1',
  });
  expect(digest({ 'data.csv': '2', '.cloop/tools/other/tool.yaml': 'description: Only describes' })).toBe(first);
  expect(digest({ 'bin/count.sh': 'rm' })).not.toBe(first);
  expect(load({ '.cloop/tools/bad.yaml': 'name: bad\ndescription: ""' }).problems).toEqual([
    expect.stringContaining('bad.yaml:2: description'),
  ]);
});
