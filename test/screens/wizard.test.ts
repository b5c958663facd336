import { describe, expect, test } from 'vitest';
import { Draft, OTHER_AGENT, wordsOf } from '../../src/screens/wizard/draft.ts';
import { valuesOf } from '../../src/state/model/config/choices.ts';
import { configSchema } from '../../src/state/model/config/config.ts';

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

describe('an ACP agent', () => {
  const QWEN = { name: 'qwen', title: 'Qwen Code', command: ['qwen', '--acp'] };
  function saved(settings: object, answers: object) {
    const config = configSchema.parse(settings);
    const draft = new Draft({ configIn: () => config, acpAgents: () => [QWEN] }, 'project');
    Object.assign(draft.answers, answers);
    const values = Object.entries(valuesOf(draft.choices(), configSchema.parse({})));
    return Object.fromEntries(values.filter(([, value]) => value !== null));
  }

  test('keeps the profile that it has', () => {
    const profiles = { work: { backend: 'acp', command: ['qwen', '--acp', '--fast'] } };
    expect(saved({ provider: 'work', profiles }, {})).toEqual({ provider: 'work' });
  });

  test("gets a name that is no backend's and no other profile's", () => {
    const answers = { worker: 'acp', 'agent.supervisor': OTHER_AGENT, 'command.supervisor': './bin/gemini --acp' };
    expect(saved({ profiles: { qwen: { backend: 'openai' } } }, answers)).toEqual({
      provider: 'qwen-acp',
      'supervisor.backend': 'gemini-acp',
      'profiles.qwen-acp.backend': 'acp',
      'profiles.qwen-acp.command': ['qwen', '--acp'],
      'profiles.gemini-acp.backend': 'acp',
      'profiles.gemini-acp.command': ['./bin/gemini', '--acp'],
    });
  });

  test('that was typed once serves both sides', () => {
    expect(saved({}, { worker: 'acp', 'agent.worker': OTHER_AGENT, 'command.worker': 'my-agent' })).toEqual({
      provider: 'my-agent',
      'profiles.my-agent.backend': 'acp',
      'profiles.my-agent.command': ['my-agent'],
    });
  });
});
