import { expect, test } from 'vitest';
import { folder, HONEST, isAlive } from '../support/project.ts';
import { waitFor } from '../support/wait.ts';

const delegate = (id: number, more = {}) => ({
  action: 'delegate',
  delegate_task: `Write ${id}.txt`,
  checks: [`test -f ${id}.txt`],
  ...more,
});
const complete = { action: 'complete' };

function supervised(actions, { config = {}, ...options } = {}) {
  const project = folder({ replies: { supervise: actions }, config: { mode: 'supervise', ...config }, ...options });
  project.ok('init', 'Build the thing');
  return project;
}

test('a false "complete" is refused with the evidence, and a check that was always red sends it back only once', () => {
  const project = supervised(
    [delegate(1, { reasoning: 'Start small', phase: 'build' }), delegate(2), complete, delegate(3), complete],
    {
      config: { verify: { commands: ['echo old trouble; false'] } },
      worker: `${HONEST}; case $id in 2) rm 1.txt ;; 3) echo back > 1.txt ;; esac`,
    },
  );
  expect(project.exits(4, 'run').stderr).toContain('Iteration 1 (build), delegate: Write 1.txt. Why: Start small');
  project.ok('approve', 'q1');
  const { stderr } = project.ok('run');

  expect(project.asked('supervise')[3]).toMatch(/complete, failed[\s\S]*\$ test -f 1\.txt[\s\S]*old trouble/);
  expect(stderr).toContain('was red before this work began, and still is');
  expect([project.asked('supervise').length, project.commits()]).toEqual([
    5,
    ['Write 1.txt', 'Write 2.txt', 'Write 3.txt'],
  ]);
  expect(project.read('.cloop/checkpoint.md')).toMatch(
    /## Completed\n\n- #1 Write 1.txt \(verified\)[\s\S]*- 3\. complete \(failed\)/,
  );
});

test("a question is answered across a restart, and the user's edits to the two files are obeyed and kept", () => {
  const steps = (text: string) => ({ checkpoint_update: { next_steps: [text] } });
  const project = supervised([
    { action: 'ask_user', user_question: 'Metres or feet?', ...steps('Old idea') },
    delegate(1, steps('New idea')),
    complete,
  ]);
  project.exits(4, 'run');
  const checkpoint = project.read('.cloop/checkpoint.md');
  expect(checkpoint).toMatch(/## Blockers\n\n- Waiting for the developer \(q1\): Metres or feet\?/);
  project.write({
    '.cloop/checkpoint.md': checkpoint.replace('- Old idea', '- Old idea\n* Add tides first').replaceAll('\n', '\r\n'),
  });
  project.ok('answer', 'q1', 'Metres');
  project.sh('echo "We sail at dawn" >> .cloop/user_context.md');
  project.ok('run');

  for (const prompt of [project.asked('supervise')[1], project.prompt(1)])
    expect(prompt).toMatch(/Answer: Metres[\s\S]*We sail at dawn[\s\S]*Add tides first/);
  expect(project.read('.cloop/checkpoint.md')).toContain('## Next Steps\n\n* Add tides first\n- New idea\n\n');
  expect(project.read('.cloop/user_context.md')).toMatch(/Metres or feet\?[\s\S]*Metres\nWe sail at dawn/);
});

test('a tool is written, approved and called, and has to be approved again once it changes', () => {
  const call = (tool_args) => ({ action: 'call_tool', tool_name: 'shout', tool_args });
  const manifest = {
    description: 'Shouts.',
    arguments: { type: 'object', properties: { word: { type: 'string' } }, required: ['word'] },
    command: 'sh shout.sh',
  };
  const project = supervised(
    [{ action: 'delegate_tools', tools_task: 'A shouter' }, call({ word: 7 }), call({ word: 'ahoy' }), complete],
    {
      files: { '.claude/agents/toolsmith.md': '---\nname: toolsmith\n---\nYou forge tools.' },
      worker: `mkdir -p .cloop/tools; cd .cloop/tools; echo '${JSON.stringify(manifest)}' > shout.yaml; echo 'tr a-z A-Z' > shout.sh`,
    },
  );
  project.exits(75, 'run', '--exit-on-new-tools', '--isolate');
  expect(project.prompt(1)).toMatch(/^You forge tools\.[\s\S]*tool\.yaml/);
  project.exits(4, 'run');
  expect(project.status().questions).toMatchObject([
    { kind: 'approval', diff: expect.stringContaining('+tr a-z A-Z') },
  ]);

  project.ok('approve', 'q1');
  project.exits(3, 'run', '--iters', '1');
  expect(project.asked('supervise')[2]).toContain("do not fit the tool's schema");
  project.write({ '.cloop/tools/shout.sh': 'rm README.md' });
  project.exits(4, 'run');
  project.ok('reject', 'q2');
  project.ok('run');
  expect(project.asked('supervise')[3]).toMatch(/\{"WORD":"AHOY"\}[\s\S]*It cannot be called/);
});

test('an evaluation must change nothing, and the same failure three times pauses the run', () => {
  const evaluate = { action: 'evaluate', evaluation: 'Is it any good?' };
  const project = supervised([evaluate, evaluate, delegate(9)], {
    worker: `case $id in 1) result '{"status":"done","summary":"Needs tides"}' ;; 2) echo meddling >> README.md ;; *) exit 1 ;; esac`,
  });
  expect(project.exits(3, 'run', '--no-heal', '--max-failures', '9').stdout).toContain(
    'The same action failed 3 times',
  );
  expect(project.asked('supervise')[2]).toMatch(/Needs tides[\s\S]*read-only, but the worker changed README\.md/);
  expect([project.attempts().length, project.dirty()]).toEqual([5, '']);

  project.script(HONEST);
  project.reply('supervise', 0, 0, 0, 0, 0, delegate(6), complete);
  expect(project.exits(1, 'run').all).toMatch(/"complete" is refused\. Failing: test -f 9\.txt[\s\S]*Not complete/);
});

test('after kill -9 the delegated task resumes, and the supervisor is not asked for it again', async () => {
  const project = supervised([delegate(1), complete], { worker: `hold 1; ${HONEST}` });
  const run = project.start('run');
  const pid = await project.held('1');
  run.signal('SIGKILL');
  await waitFor(() => !isAlive(pid), 'the worker to end');
  project.release('1');
  project.ok('run');
  expect([project.asked('supervise').length, project.commits()]).toEqual([2, ['Write 1.txt']]);
});
