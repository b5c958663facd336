import { PassThrough } from 'node:stream';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Bridge } from '../../src/host/transport/remote/bridge.ts';
import { readLine } from '../../src/host/transport/remote/handshake.ts';
import { RemoteFolder } from '../../src/host/transport/remote/index.ts';
import { LastingClient } from '../../src/host/transport/remote/lasting-client.ts';
import { parseTarget } from '../../src/host/transport/remote/target.ts';
import { failed } from '../../src/state/model/common/errors.ts';
import { scratchDir, writeFiles } from '../support/scratch.ts';
import { waitFor } from '../support/wait.ts';

test('a target is read as scp reads it, and is never an option of ssh', () => {
  expect(parseTarget('me@box:~/a b:c')).toMatchObject({ destination: 'me@box', path: '~/a b:c' });
  expect(parseTarget('me@[::1]:/srv')).toMatchObject({ destination: 'me@::1', path: '/srv' });
  for (const text of ['', 'box', 'box:', ':a', './a:b', '-v:a', 'me@-v:a', 'ssh://box/a'])
    expect(() => parseTarget(text), text).toThrow('such as me@box:code/api');
});

const FAR_SHELL = 'for command; do :; done; exec /bin/sh -c "$command"';
const greeting = (version: string) => `echo 'cloop-bridge:{"version":"${version}","protocol":1,"pid":1}'; read line`;

test.for([
  ['no ssh', {}, 'needs ssh'],
  ['no route', { ssh: 'echo "Connection refused" >&2; exit 255' }, /could not get to box\.\n {2}Connection refused/],
  ['no cloop', { ssh: FAR_SHELL }, /cannot find cloop[\s\S]*--remote-cloop/],
  ['an older cloop', { ssh: FAR_SHELL, cloop: 'echo "unknown command bridge" >&2; exit 2' }, 'Install 1.0.0 there'],
  [
    'another version, from a profile',
    { ssh: FAR_SHELL, 'opt/cloop': greeting('9.0.0') },
    /has cloop 9\.0\.0.*this is 1\.0\.0/,
  ],
  ['a shell that runs nothing', { ssh: 'echo "This account is not available"; exit 1' }, /code 1.*\n {2}This account/],
])('%s gets its own message', async ([, programs, message]) => {
  const dir = scratchDir();
  const all = { ...programs, sh: 'exec /bin/sh "$@"', shell: `PATH=${dir}/opt exec /bin/sh -c "$3"` };
  writeFiles(dir, Object.fromEntries(Object.entries(all).map(([name, body]) => [name, `#!/bin/sh\n${body}\n`])));
  vi.stubEnv('PATH', dir).stubEnv('SHELL', `${dir}/shell`);
  const remote = new RemoteFolder(parseTarget('box:a'), '1.0.0');
  onTestFinished(() => {
    remote.close();
    vi.unstubAllEnvs();
  });
  await expect(remote.open()).rejects.toThrow(message);
});

test('the bridge names a folder that is not there', async () => {
  const [input, output] = [new PassThrough(), new PassThrough()];
  const path = `${scratchDir()}/gone`;
  input.end(`${JSON.stringify({ type: 'open', path })}\n`);
  await new Bridge(input, output, async () => {}).serve('1.0.0');
  expect(String(output.read())).toContain(`There is no folder ${path}`);
});

test('what follows a line stays in the stream', async () => {
  const stream = new PassThrough().end('one\nrest');
  expect(await readLine(stream)).toBe('one');
  expect(String(stream.read())).toBe('rest');
});

function session(journal: string[], view: object) {
  const listeners = [];
  const sent = [];
  const client = {
    view: () => view,
    subscribe: (listener) => listeners.push(listener),
    close() {},
    async send(command) {
      sent.push(command.type);
      return journal.slice(-command.limit).map((message) => ({ message }));
    },
  };
  const drop = () => listeners[0]({ type: 'disconnected' });
  return { client, sent, drop, hostLeft: async () => false };
}

test('after a drop, queries wait, commands are refused, and what was missed is told', async () => {
  const first = session(['old'], { run: {} });
  const second = session(['old', 'missed'], { run: null, project: { last_end: { kind: 'complete' } } });
  const dials = [() => second, () => Promise.reject(failed('Permission denied'))];
  const client = new LastingClient(first, async () => dials.shift()());
  await client.send({ type: 'plan.history' });
  const told = [];
  client.subscribe((event) => event.type !== 'view' && told.push(event.entry?.message ?? event.type));

  first.drop();
  const query = client.send({ type: 'plan.history' });
  await expect(client.send({ type: 'run.pause' })).rejects.toThrow('nothing was changed');
  await query;
  expect(second.sent).toEqual(['journal.tail', 'plan.history']);
  expect(told).toEqual(['missed', 'run.ended']);

  second.drop();
  await waitFor(() => client.health.state === 'lost');
  expect(client.health.reason).toBe('Permission denied');
});
