import { expect, test } from 'vitest';
import { keyOf } from '../../../src/screens/tui/query.ts';
import { sceneOf } from '../../../src/screens/tui/views/screen.ts';
import { approval, DIFF, entry, shelved } from './changes.ts';
import { crowd, displayOn, lane, NOW, task } from './fixtures.ts';
import { workbench } from './workbench.ts';

const usage = { input_tokens: 90_000, output_tokens: 8000, cost_usd: 1.42, unpriced: 0 };
const bucket = { title: 'Add a token bucket' };
const REVIEW = { tasks: [shelved(1, bucket)], project: { questions: [approval()] } };
const ASKING = approval({
  topic: 'worker',
  diff: null,
  text: 'Are service keys exempt too?',
  context: 'Admins are exempt now. Service keys share the admin role, but the goal does not mention them.',
});
const RUNNING = {
  tasks: [task(1, { ...bucket, status: 'in_progress' })],
  lanes: [lane(1)],
  project: {
    queue: ['Add metrics', 'Document the limits'],
    requests: [{ id: 'r1', purpose: 'judge', provider: 'codex', since: new Date(NOW - 12_000).toISOString() }],
  },
};
const MORNING = {
  tasks: [
    shelved(1, {
      ...bucket,
      status: 'done',
      proof: 'verified',
      landed: 1,
      commit: 'abcdef01',
      caveats: ['The worker warns: it is kept in memory.'],
    }),
    shelved(2, {
      title: 'Answer 429',
      status: 'failed',
      result: 'The judge acceptance scored it too low.',
      failure_output: 'acceptance, met: 0.3 (needs 0.8). No Retry-After header is sent.',
    }),
    task(3, { title: 'Exempt admins' }),
    task(4, { title: 'Add a dashboard', status: 'skipped' }),
  ],
  project: {
    status: 'paused',
    last_end: { kind: 'needs_user', message: 'Waiting for you on q1.' },
    questions: [{ ...ASKING, task_id: 3 }],
    totals: { steps: 6, duration_ms: 1_500_000, usage },
    goals_before: [{ goal: 'Add API keys', outcome: 'Complete: 3 tasks done.', cost: '3 attempts, 9m10s, $0.80' }],
    queue: ['Add metrics'],
  },
};
const answer = 'Yes. `listUsers` already sorts them:\n\n    return rows.sort(byName);\n\nNothing needs to change.';
const ANSWERED = { tasks: [], project: { goal: 'Are the users sorted?', status: 'complete', answer } };
const OTHERS = [entry('shop', { needs: ['#2 Which currency?'] }), entry('blog', { status: 'complete', done: 4 })];

const SCREENS = [
  ['a review', REVIEW, 'i'],
  ['a comment being typed', REVIEW, 'icWhy so low?\rjjcTake the limit from the config'],
  ['the rejection', REVIEW, 'icWhy so low?\rn'],
  ['the evidence', REVIEW, 'ie'],
  ['approving with a comment unsent', REVIEW, 'icWhy so low?\ry'],
  ["a worker's question", { project: { questions: [ASKING] } }, 'i'],
  ['telling a worker', RUNNING, 'c'],
  ['one thing', RUNNING, 'D'],
  ['another goal', RUNNING, 'o'],
  ['the queue', RUNNING, 'Q'],
  ['the projects', RUNNING, 'O'],
  ["other projects' needs", RUNNING, 'i'],
  ['the morning after', MORNING, '9'],
  ['marking a failed task done', MORNING, 'jm'],
  ["the goal's change", MORNING, '0'],
  ['an answer', ANSWERED, ''],
  ["the form's worker", {}, `e${'\t'.repeat(7)}`],
  ['choosing a worker', {}, `e${'\t'.repeat(7)}\rj`],
  ['a race', { tasks: [task(1, { worker: 'codex' })] }, 'x22'],
  ['64 at work, on the third page', crowd(64, [11, 40]), '\x04\x04'],
  ['the number of workers', crowd(64), ':number of workers\r'],
];

test.each([
  [80, 24],
  [120, 40],
])('the screens of a day at %ix%i', async (width, height) => {
  const terminal = displayOn(width, height);
  const pictures = [];
  for (const [name, setup, keys] of SCREENS) {
    const projects = { current: '/code/api', all: () => [entry('api'), ...OTHERS] };
    const { app, type } = workbench({ width, height, ...setup }, { projects });
    app.others = setup === RUNNING ? OTHERS : [];
    app.fetcher.replies.set(keyOf({ command: { type: 'goal.diff' } }), { value: { diff: DIFF } });
    await type(keys);
    await terminal.show(sceneOf({ ...app.model, now: NOW }));
    pictures.push(`=== ${name}\n${terminal.screen()}`);
  }
  await expect(pictures.join('\n\n')).toMatchFileSnapshot(`snapshots/${width}x${height}.txt`);
});
