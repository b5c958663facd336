import { expect, test } from 'vitest';
import { HONEST, planned, task } from '../../support/project.ts';

const profile = (WHO: string) => ({ backend: 'command', env: { WHO } });

test('a profile is picked for a task from a list, which follows the config', async () => {
  const project = planned([task(1), task(2)], {
    worker: `echo "$WHO" > ~/who-$id; ${HONEST}`,
    config: { profiles: { quick: profile('quick') } },
  });
  const app = project.terminal(['tui']);
  await app.waitFor('PLAN READY');
  app.type(`e${'\t'.repeat(7)}\r`);
  await app.waitFor(/quick +profile.*\n.*claudecode +backend/);
  app.press('down', 'enter', 'ctrl+s');
  await expect.poll(() => project.tasks()[0].worker).toBe('quick');

  project.ok('config', 'set', 'profiles.careful', JSON.stringify(profile('careful')));
  app.type('j:worker\r');
  await app.waitFor(/3 {2}careful +profile/);
  app.type('3p');
  await app.waitFor('COMPLETE');
  expect([project.readHome('who-1'), project.readHome('who-2')]).toEqual(['quick\n', 'careful\n']);
});
