// The bytes that the supervisor is sent before the first worker starts, on a copy of cloop's own repository.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Place } from '../support/place.mjs';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const TARGET = 35_000;
const GOAL = 'Retry webhooks that fail, with a growing delay, and show in the status which of them still wait';
const CALLS = ['clarify', 'plan', 'critique', 'critique', 'critique', 'revise'];

const MODEL = `#!/bin/sh
n=1; until mkdir "$HOME/asked/$n" 2>/dev/null; do n=$((n + 1)); done
printf %s "$CLOOP_PURPOSE" > "$HOME/asked/$n/purpose"
cat > "$HOME/asked/$n/prompt"
cat "$HOME/replies/$CLOOP_PURPOSE"
`;

/** Each task is about 1 KB. */
const task = (id) => ({
  id,
  title: `Build part ${id} of the retries`,
  description: `Part ${id} says what to build, where, and the names and formats that later tasks rely on. `.repeat(6),
  acceptance: [1, 2, 3].map((n) => `Case ${n} of part ${id} gives the value that an observer could confirm`),
  checks: [`test -f test/part-${id}.test.ts`],
  files: [`src/part-${id}.ts`, `test/part-${id}.test.ts`],
});
const REPLIES = {
  clarify: { questions: [] },
  plan: { tasks: [1, 2, 3, 4].map(task) },
  critique: {
    findings: [{ task_id: 2, problem: 'Its check passes with an empty file.', suggestion: 'Run the test instead.' }],
  },
  revise: { summary: 'A firmer check.', edit: [{ id: 2, checks: ['node test/part-2.test.ts'], why: 'It runs.' }] },
};

const sum = (values) => values.reduce((total, value) => total + value, 0);
const kilobytes = (bytes) => `${(bytes / 1000).toFixed(1)} KB`;

function commonPrefix(one, other) {
  const differs = one.findIndex((byte, index) => byte !== other[index]);
  return differs < 0 ? one.length : differs;
}

/** The bytes of each call beyond its longest common prefix with an earlier one whose cache entry it `canRead`. */
function uncached(calls, canRead = () => true) {
  return sum(
    calls.map((call, index) => {
      const earlier = calls.slice(0, index).filter((each) => canRead(call, each));
      return call.prompt.length - Math.max(0, ...earlier.map(({ prompt }) => commonPrefix(call.prompt, prompt)));
    }),
  );
}

async function callsToPlan({ cloop, repository = ROOT }) {
  const place = new Place();
  place.run('git', 'fetch', '-q', '--depth=1', `file://${repository}`, 'HEAD');
  place.run('git', 'reset', '-q', '--hard', 'FETCH_HEAD');
  const asked = join(place.home, 'asked');
  place.run('mkdir', asked);
  for (const [purpose, reply] of Object.entries(REPLIES))
    place.write(`../home/replies/${purpose}`, JSON.stringify(reply));
  const command = { model: place.write('../home/model', MODEL), worker: 'false' };
  place.write('../home/.cloop/config.yaml', JSON.stringify({ provider: 'command', command }));
  place.run(process.execPath, cloop, 'init', GOAL);
  // The supervisor is asked to clarify only when there is a terminal to answer on.
  place.open('sh', '-c', '"$@"; : > "$HOME/marks/planned"', 'sh', process.execPath, cloop, 'run', '--plan-only');
  await place.untilMarked('planned');

  const calls = readdirSync(asked)
    .sort()
    .map((n) => ({
      purpose: readFileSync(join(asked, n, 'purpose'), 'utf8'),
      prompt: readFileSync(join(asked, n, 'prompt')),
    }));
  const made = calls.map(({ purpose }) => purpose).join(', ');
  if (made !== CALLS.join(', ')) throw new Error(`The calls were ${made}, and not ${CALLS.join(', ')}.`);
  return calls;
}

export async function prompts(setting) {
  const calls = await callsToPlan(setting);
  const bytes = uncached(calls);
  const atOnce = uncached(calls, (call, earlier) => call.purpose !== earlier.purpose);
  const total = sum(calls.map(({ prompt }) => prompt.length));
  return [
    {
      measure: 'Prompt bytes before the first worker that no cache could serve, four tasks',
      cloop: kilobytes(bytes),
      beside: `${kilobytes(total)} in all; ${kilobytes(atOnce)} if no critic can read another's cache entry`,
      target: kilobytes(TARGET),
      met: bytes <= TARGET,
    },
  ];
}
