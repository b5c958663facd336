import { expect, test } from 'vitest';
import { InputReader } from '../../../src/screens/tui/adapter/input.ts';
import { Keymap } from '../../../src/screens/tui/keys/keymap.ts';
import { BINDINGS, GROUPS, MODES } from '../../../src/screens/tui/keys/table.ts';

test.each(Object.entries(MODES))('no key does two things in the %s mode', (_, contexts) => {
  const keys = BINDINGS.filter(({ context }) => contexts.includes(context)).flatMap((binding) => binding.keys);
  expect(keys).toEqual([...new Set(keys)]);
});

test('a rebound key replaces the old ones, however it is spelt', () => {
  const keymap = new Keymap({ 'task.skip': ['Shift+s', 'F5'], 'typing.leave': 'Ctrl-G', 'task.retry': [] });
  expect(['S', 'f5', 's'].map((key) => keymap.bindingFor('main', key)?.id)).toEqual([
    'task.skip',
    'task.skip',
    undefined,
  ]);
  expect(keymap.bindingFor('typing', 'ctrl+g').id).toBe('typing.leave');
  expect(keymap.label('task.retry')).toBe(':task.retry');
});

test.each(['ctrl+space', 'ctrl+@'])('%s fires on the byte that a terminal sends for it', (key) => {
  const keymap = new Keymap({ 'typing.leave': key });
  const fired = [];
  new InputReader(({ name }) => fired.push(keymap.bindingFor('typing', name)?.id)).feed(Buffer.of(0));
  expect(fired).toEqual(['typing.leave']);
});

test.each([
  [{ 'task.skp': 'S' }, 'task.skp: there is no such action. Did you mean task.skip?'],
  [{ 'task.skip': 'hyper+s' }, '"hyper+s" is not a key'],
  [{ 'task.skip': 'q' }, '"q" is bound to both task.skip and app.quit'],
  [{ 'task.skip': 'ctrl+i' }, '"tab" is bound to both'],
  [{ 'form.save': 'w' }, '"w" could then no longer be typed'],
  [{ 'typing.leave': [] }, 'no way back'],
])('%j is refused', (keys, message) => {
  expect(() => new Keymap(keys)).toThrow(message);
});

const INTRODUCTION = `# Keys

In \`cloop tui\`, \`?\` lists these keys and \`:\` finds an action by name. The footer shows the ones that work now, and
any other says why it does not. [The workbench](workbench.md) explains the screen.

This page is made from \`src/screens/tui/keys/table.ts\` by \`npx vitest run test/screens/tui/keys.test.ts -u\`.

## Rebinding

Name an action under \`keys:\` in either config file. Its new keys replace the old ones.

\`\`\`yaml
keys:
  typing.leave: ctrl+g
  task.skip: [S, f5]
  plan.delete: []        # no key; still in the palette
\`\`\`

A key is a character or one of \`enter\`, \`escape\`, \`tab\`, \`space\`, \`backspace\`, \`delete\`, \`insert\`, \`up\`, \`down\`,
\`left\`, \`right\`, \`home\`, \`end\`, \`pageup\`, \`pagedown\` and \`f1\` to \`f12\`, after any of \`ctrl+\`, \`alt+\` and \`shift+\`.
\`cloop tui\` does not start with an unknown action or with two actions on one key, and says which they are.
\`cloop doctor\` also gives the file and line.
`;

test('docs/keys.md says what the table does', async () => {
  const code = (text) => `\`${text}\``;
  const tables = GROUPS.map(({ title, bindings }) => {
    const rows = bindings.map(
      ({ id, keys, description }) => `| ${keys.map(code).join(' ') || 'none'} | ${description} | ${code(id)} |`,
    );
    return [`## ${title}`, '', '| Key | Does | Action |', '|---|---|---|', ...rows, ''].join('\n');
  });
  await expect([INTRODUCTION, ...tables].join('\n')).toMatchFileSnapshot('../../../docs/keys.md');
});
