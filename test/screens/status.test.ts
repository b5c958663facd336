import { expect, test } from 'vitest';
import { statusLines } from '../../src/screens/text/status.ts';
import { newProject } from '../../src/state/model/project.ts';
import { atRest } from '../../src/state/model/views/status.ts';

test('the time spent counts the run in progress, but not the time since its host died', () => {
  const running_since = new Date(Date.now() - 2 * 3600_000).toISOString();
  const project = { ...newProject({ goal: 'Build it' }, new Date()), status: 'running', running_since };
  const spent = (each) => statusLines(each, 'command', 1).find((line) => line.includes('Spent'));
  expect(spent(project)).toContain('2h00m');
  expect(spent(atRest(project))).not.toContain('2h');
});

test.each([
  ['paused', 'needs_user', 'paused (needs you)'],
  ['paused', 'paused', 'paused'],
  ['complete', 'failed', 'complete (failing now)'],
])('a project that is %s, after an end of kind %s, reads "%s"', (status, kind, words) => {
  const project = { ...newProject({ goal: 'Build it' }, new Date()), status, last_end: { kind, message: 'Ended.' } };
  expect(statusLines(project, 'command', null)[1].endsWith(` ${words}`)).toBe(true);
});

test("the last run's cause and remedy are shown without a program's output", () => {
  const last_end = { kind: 'failed', message: 'Setup failed.\nnoise\nmore noise\nFix that.' };
  const project = { ...newProject({ goal: 'Build it' }, new Date()), last_end };
  expect(statusLines(project, 'command', null).join('\n')).toContain('Setup failed. … Fix that.');
});
