import { expect, test } from 'vitest';
import { isAlive } from '../support/project.ts';
import { machines, workAcrossADrop } from '../support/remote.ts';
import { waitFor } from '../support/wait.ts';

test('the workbench works on another machine, across a drop', async () => {
  const { near, far, installSsh } = machines();
  installSsh(`for command; do :; done; exec "${far.login}" "$command"`);
  const app = await workAcrossADrop({ near, far }, (ssh) => process.kill(ssh, 'SIGKILL'));

  app.press('q');
  expect((await app.exited).code).toBe(0);
  await waitFor(() => !isAlive(Number(near.readHome('ssh-pid'))), 'ssh to end');
});
