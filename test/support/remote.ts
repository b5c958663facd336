/** Two machines in scratch folders, and what must hold between them over any ssh. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject } from 'vitest';
import { folder } from './project.ts';
import { writeFiles } from './scratch.ts';
import { waitFor } from './wait.ts';

/** `far.login` is a script that runs its argument as sshd would have the user's shell run it. */
export function machines(worker = 'echo "working on $id"; read line; echo "$line" > $id.txt') {
  const plan = { tasks: [{ id: 1, title: 'First', checks: ['test -f 1.txt'] }] };
  const far = folder({ name: "Ann's project", worker, replies: { clarify: { questions: [] }, plan } });
  writeFiles(far.home, {
    'bin/cloop': `#!/bin/sh\nexec "${process.execPath}" "${inject('cloop')}" "$@"\n`,
    login: `#!/bin/sh
export HOME="${far.home}" PATH="${far.home}/bin:/usr/bin:/bin" LANG=C.UTF-8
cd && printf 'Welcome to box' && exec sh -c "$1"
`,
  });
  const near = folder({ git: false });
  near.env.PATH = `${near.home}/bin:${near.env.PATH}`;
  /** Puts an `ssh` on the near PATH. While `offline` exists, it fails as ssh does without a network. */
  const installSsh = (last: string) =>
    writeFiles(near.home, {
      'bin/ssh': `#!/bin/sh
echo "$*" >> "$HOME/ssh-calls"; echo $$ > "$HOME/ssh-pid"
[ -e "$HOME/offline" ] && echo "ssh: connect to host box port 22: Network is unreachable" >&2 && exit 255
${last}
`,
    });
  return { near, far: { ...far, login: join(far.home, 'login') }, installSsh };
}

/** States a goal, types to the worker, loses the connection in mid-line, and finishes the line. */
export async function workAcrossADrop({ near, far }, cut: (sshPid: number) => void) {
  const app = near.terminal(['tui', '--start', '--remote', "me@box:../Ann's project"], { cols: 110, rows: 30 });
  await app.waitFor('What do you want built?');
  expect(app.screen()).toContain('Welcome to box');
  app.type('Build the thing\r');
  await app.waitFor(/On me@box:[\s\S]*working on 1/);
  app.type('\rtyped ');
  await app.waitFor('typed');

  const calls = () => near.readHome('ssh-calls').trim().split('\n');
  expect(calls()).toEqual([expect.not.stringContaining('BatchMode')]);
  writeFiles(near.home, { offline: '' });
  cut(Number(near.readHome('ssh-pid')));
  await app.waitFor('Reconnecting to me@box', 60_000);
  app.type('dropped ');
  await waitFor(() => calls().length > 2, 'a second try');
  near.sh('rm "$HOME/offline"');
  await app.waitFor(/On me@box:[\s\S]*typed/);
  expect(calls().at(-1)).toContain('BatchMode=yes');

  app.type('after\r');
  await app.waitFor(/COMPLETE[\s\S]*1 First +verified/);
  expect(readFileSync(join(far.dir, '1.txt'), 'utf8')).toBe('typed after\n');
  expect(near.read('.cloop/project.json')).toBeNull();
  return app;
}
