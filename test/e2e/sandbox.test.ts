import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { HONEST, planned, task } from '../support/project.ts';
import { scratchDir, writeFiles } from '../support/scratch.ts';

const config = { sandbox: true };

test.each([[[]], [['--isolate']]])('workers and checks are confined, and can read git: run %j', (flags) => {
  const outside = scratchDir('/var/tmp');
  const worker = `#!/bin/sh\nid=1; touch ${outside}/worker; git status && git log -1 && ${HONEST}\n`;
  const project = planned([task(1, { checks: [`touch ${outside}/check; test -f 1.txt`] })], {
    files: { agent: worker },
    config: { ...config, command: { worker: './agent' } },
  });
  project.ok('run', ...flags);
  expect(project.tasks()).toMatchObject([{ proof: 'verified' }]);
  expect(readdirSync(outside)).toEqual([]);
});

test('a sandbox that does not work stops the run before any worker', () => {
  const bin = scratchDir();
  const broken = '#!/bin/sh\necho "No permission" >&2; exit 1\n';
  writeFiles(bin, { bwrap: broken, 'sandbox-exec': broken });
  const project = planned([task(1)], { config, env: { PATH: `${bin}:${process.env.PATH}` } });
  expect(project.exits(1, 'run').stderr).toMatch(/does not work here \(No permission\).*sandbox: false/);
  expect(project.attempts()).toEqual([]);
});
