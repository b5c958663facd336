import { expect, test } from 'vitest';
import { statusLines } from '../../src/screens/text/status.ts';
import { newProject } from '../../src/state/model/project.ts';
import { atRest } from '../../src/state/model/status.ts';

test('the time spent counts the run in progress, but not the time since its host died', () => {
  const running_since = new Date(Date.now() - 2 * 3600_000).toISOString();
  const project = { ...newProject({ goal: 'Build it' }, new Date()), status: 'running', running_since };
  const spent = (each) => statusLines(each, 'command', 1).find((line) => line.includes('Spent'));
  expect(spent(project)).toContain('2h00m');
  expect(spent(atRest(project))).not.toContain('2h');
});
