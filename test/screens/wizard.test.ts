import { expect, test } from 'vitest';
import { Draft, wordsOf } from '../../src/screens/wizard/draft.ts';
import { configSchema } from '../../src/state/model/config.ts';

test.each([
  ['./agent  --fast', ['./agent', '--fast']],
  [`"./my agent" 'a b'`, ['./my agent', 'a b']],
  ['./agent --name="a b" ""', ['./agent', '--name=a b', '']],
  ["./agent it's", ['./agent', "it's"]],
])('the program %s is split as a shell would', (line, words) => {
  expect(wordsOf(line)).toEqual(words);
});

test('a program that is set survives being shown and added to', () => {
  const worker = ['sh', '-c', `echo "it's done" 'now'`, `{"a":1}`];
  const config = configSchema.parse({ provider: 'command', command: { worker } });
  const draft = new Draft({ configIn: () => config }, 'project');
  draft.answers['program.worker'] = `${draft.program('worker')} --fast`;
  expect(draft.choices().programs.worker).toEqual([...worker, '--fast']);
});
