import { expect, test } from 'vitest';
import { folder, planned, task } from '../../support/project.ts';

const OWN_TASK = '## What you are asked to do';
const sharedPart = (prompt: string) => prompt.slice(0, prompt.indexOf(OWN_TASK));

test('each call about a plan begins with all that the one before it shared, and ends with its example', () => {
  const project = folder({
    files: { 'tide.js': 'export function highWater() {}\n' },
    config: { critics: null },
    replies: {
      plan: { tasks: [1, 2, 3, 4].map((id) => task(id)) },
      critique: { findings: [{ problem: 'It is weak' }] },
      revise: { summary: 'It is not.' },
    },
  });
  project.ok('init', 'Build the thing');
  const rehearsed = project.ok('run', '--dry-run').stdout;
  project.ok('run', '--plan-only');

  const [[plan], critiques, [revise]] = ['plan', 'critique', 'revise'].map(project.asked);
  expect(sharedPart(plan)).toMatch(/^The background comes first[\s\S]*tide\.js: highWater[\s\S]*Build the thing/);
  expect(rehearsed).toContain(sharedPart(plan));
  expect(revise.startsWith(sharedPart(plan))).toBe(true);
  expect(sharedPart(revise)).toContain('"title":"Task 4"');
  expect(critiques.map(sharedPart)).toEqual(Array(3).fill(sharedPart(revise)));
  for (const prompt of [plan, ...critiques, revise]) expect(prompt).toMatch(/\n\{".*\}\n$/);
});

test("the judges of a change share its evidence and diff, and each one's brief follows", () => {
  const project = planned([task(1)], {
    config: { verify: { judges: ['acceptance', 'security'] } },
    replies: { judge: { metrics: [{ metric_name: 'met', score: 1 }] } },
  });
  project.ok('run');

  const [one, other] = project.asked('judge');
  expect(sharedPart(one)).toMatch(/red before the change[\s\S]*\+task 1/);
  expect(sharedPart(other)).toBe(sharedPart(one));
  expect(other).not.toBe(one);
});
