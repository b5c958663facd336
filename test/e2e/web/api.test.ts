import { expect, inject, test } from 'vitest';
import { ask, bearer, caller, dashboard, pageSecret } from '../../support/dashboard.ts';
import { planned, task } from '../../support/project.ts';
import { waitFor } from '../../support/wait.ts';

const tokenOf = (project, ...args: string[]) => project.ok('hub', 'token', 'create', ...args).stdout.trim();

test('the dashboard is closed to all but its key and its tokens', async () => {
  const project = planned([task(1), task(2)]);
  const { origin, address, addresses, process } = await dashboard(project);
  const skip = { type: 'task.skip', task_id: 1 };
  expect(address).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?key=[\w-]{43}$/);

  const stranger = caller(origin);
  for (const path of ['/', '/?key=wrong', '/assets/app.js', '/api/status', '/api/events', '/api/report', '/nothing']) {
    expect((await stranger.call(path)).status, path).toBe(401);
  }
  expect((await stranger.send(skip)).status).toBe(401);
  expect((await caller(origin, bearer('made-up')).call('/api/status')).json.error).toContain('not known here');

  // The key becomes a session, once.
  const keyPath = address.slice(origin.length);
  expect((await ask(origin, keyPath, { method: 'HEAD' })).status).toBe(401);
  const entry = await stranger.call(keyPath);
  expect([entry.status, entry.headers.location]).toEqual([303, expect.stringMatching(/^\/#session=[\w-]{43}$/)]);
  expect(entry.headers['set-cookie'][0]).toMatch(/; HttpOnly; SameSite=Lax/);
  expect((await stranger.call(keyPath)).json.error).toContain('already used');
  expect(await waitFor(() => addresses()[1])).not.toBe(address);

  // Neither half of a session opens anything of the project, alone or with a half of another session.
  const cookie = entry.headers['set-cookie'][0].split(';')[0];
  const other = await stranger.call(addresses()[1].slice(origin.length));
  for (const half of [{ cookie }, pageSecret(entry), { cookie, ...pageSecret(other) }]) {
    const partial = caller(origin, { ...half, origin });
    for (const path of ['/api/status', '/api/report', '/api/viewer', '/api/events']) {
      expect((await partial.call(path)).status, path).toBe(401);
    }
    for (const path of ['/api/commands', '/api/streams/any', '/auth/logout']) {
      expect((await partial.call(path, skip)).status, path).toBe(401);
    }
  }
  for (const path of ['/', '/?key=wrong', keyPath]) {
    const answer = await caller(origin, { cookie }).call(path);
    expect([200, 303], path).toContain(answer.status);
    expect(JSON.stringify(answer)).not.toMatch(/#session=|Build the thing/);
  }

  const owner = caller(origin, { cookie, ...pageSecret(entry) });
  const page = await owner.call('/');
  expect(page.headers['content-security-policy']).toContain("default-src 'none'");
  expect(page.headers['content-security-policy']).not.toContain('unsafe');
  expect(page.headers['cache-control']).toBe('no-store');
  expect((await owner.call('/assets/app.js')).headers['content-type']).toContain('javascript');
  expect((await owner.call('/api/status')).json).toEqual(project.status());

  for (const path of [
    '/assets/../cloop.js',
    '/assets/..%2fcloop.js',
    '/assets/%2e%2e/cloop.js',
    '/.cloop/project.json',
  ]) {
    expect([400, 404], path).toContain((await owner.call(path)).status);
  }
  for (const host of ['other.example', '127.0.0.1.other.example']) {
    expect((await owner.call('/api/status', undefined, { host })).json.error).toContain('Host');
  }
  expect((await owner.call('/api/viewer', undefined, { host: 'localhost:9000' })).status).toBe(200);
  for (const headers of [
    { origin: 'https://other.example' },
    { origin: 'http://127.0.0.1:1' },
    { origin: 'null' },
    {},
  ]) {
    const { status, json } = await owner.send(skip, headers);
    expect([status, json.error]).toEqual([403, expect.stringContaining('Origin')]);
  }
  expect((await owner.send('{}', { origin, 'content-length': 2 ** 20 + 1 })).status).toBe(413);
  expect((await owner.send('{', { origin })).json.error).toContain('not JSON');
  expect((await owner.send({ type: 'task.explode' }, { origin })).status).toBe(400);
  expect((await owner.call('/api/status')).json.plan.tasks[0].status).toBe('pending');

  expect((await owner.send(skip, { origin })).json).toEqual({ message: 'Skipped task 1' });
  const missing = await owner.send({ ...skip, task_id: 9 }, { origin });
  expect([missing.status, missing.json.error]).toEqual([400, expect.stringContaining('There is no task 9')]);

  expect((await owner.call('/auth/logout', {}, { origin })).status).toBe(204);
  expect((await owner.call('/api/status')).status).toBe(401);

  expect(project.exits(1, 'ui', '--port', new URL(origin).port).stderr).toContain('is taken');
  process.signal('SIGINT');
  expect(await process.exited).toBe(0);
});

test('tokens steer and watch a run within their scope, and outlast its host', async () => {
  const worker = `cloop() { "${process.execPath}" "$(cat "$HOME/cloop")" -C "$HOME/../project" "$@"; echo "exit $?"; }
{ cloop ui --port 0 --no-browser; cloop hub token create --scope control; } > "$HOME/tried" 2>&1
echo "your name?"; read name; printf hunter2-; sleep 0.1; echo "very-secret, hello $name"; hold end`;
  const project = planned([task(1)], { worker });
  project.write({ '.cloop/env.yaml': 'TOKEN: hunter2-very-secret\n' });
  project.sh(`echo "${inject('cloop')}" > "$HOME/cloop"`);
  const { origin } = await dashboard(project);
  const [control, read] = [tokenOf(project, 'ci', '--scope', 'control'), tokenOf(project, 'wall')];
  const [ci, wall] = [caller(origin, bearer(control)), caller(origin, bearer(read))];
  const [ciStream, wallStream] = await Promise.all([ci.listen(), wall.listen()]);

  for (const type of ['run.start', 'pane.shell', 'plan.undo']) expect((await wall.send({ type })).status).toBe(403);
  expect((await ci.send({ type: 'run.start' })).status).toBe(200);
  await wallStream.until(({ entry }) => entry?.type === 'step.started');

  const pane = 'task-1';
  const watch = { type: 'watch', pane, top: null, typing: false };
  // A size that a viewer names is not passed on.
  expect((await wallStream.pane({ ...watch, cols: 20, rows: 5 })).status).toBe(204);
  expect((await wallStream.shows('your name?')).frame.cols).toBe(100);
  expect(project.readHome('tried').match(/a worker may not control cloop.*\nexit 1/g)).toHaveLength(2);

  const typed = { type: 'input', pane, input: 'reader\r' };
  expect((await wallStream.pane(typed)).status).toBe(403);
  expect((await wallStream.pane({ ...watch, typing: true })).status).toBe(403);
  await ciStream.pane(watch);
  expect((await wall.call(`/api/streams/${ciStream.id}`, typed)).status).toBe(404);
  await ciStream.pane({ ...typed, input: 'controller\r' });
  await wallStream.shows('[redacted], hello controller');

  const shell = (await ci.send({ type: 'pane.shell' })).json.pane;
  await wallStream.until(({ view }) => view?.panes.some(({ id }) => id === shell));
  expect((await wallStream.pane({ ...watch, pane: shell })).status).toBe(403);
  expect((await wall.send({ type: 'pane.search', pane: shell, text: '$' })).status).toBe(403);

  const journal = (await wall.send({ type: 'journal.tail', limit: 100 })).json;
  expect(journal.filter(({ type }) => type === 'command.sent')).toMatchObject([
    { user: 'token:ci', command: 'run.start' },
    { user: 'token:ci', command: 'pane.shell' },
  ]);

  project.ok('hub', 'token', 'revoke', 'wall');
  expect((await wall.call('/api/status')).json.error).toContain('revoked');
  await wallStream.ended();
  expect(project.json('hub', 'token', 'list')).toMatchObject([
    { name: 'ci', scope: 'control', status: 'active' },
    { name: 'wall', scope: 'read', status: 'revoked' },
  ]);

  const { host_pid } = (await ci.call('/api/status')).json;
  process.kill(host_pid, 'SIGKILL');
  await ciStream.until(({ type }) => type === 'disconnected');
  const { view } = await ciStream.until((event) => event.view && event.view.host_pid !== host_pid);
  expect(view.project.status).toBe('paused');
  expect((await ci.send({ type: 'task.skip', task_id: 1 })).status).toBe(200);
  expect((await ci.call('/api/report')).json.tasks).toMatchObject([{ id: 1, status: 'skipped' }]);
});

test('only the owner gets the list of projects, and a reader can steer nothing', async () => {
  const project = planned([task(1)]);
  project.exits(4, 'run', '--review');
  project.ok('goal', '--queue', 'A cart');
  const { origin, address } = await dashboard(project);
  const entry = await ask(origin, address.slice(origin.length));
  const owner = caller(origin, { cookie: entry.headers['set-cookie'][0].split(';')[0], origin, ...pageSecret(entry) });
  const list = { type: 'projects.list' };
  expect((await owner.send(list)).json).toMatchObject([{ name: 'project', needs_you: 1 }]);
  expect((await owner.send({ type: 'trust.pending' })).json.error).toContain('only at a terminal');

  const reader = caller(origin, bearer(tokenOf(project, 'reader')));
  const script = caller(origin, bearer(tokenOf(project, 'browser', '--scope', 'control')));
  for (const other of [reader, script]) expect((await other.send(list)).status).toBe(403);

  for (const command of [
    { type: 'question.reject', id: 'q1', comments: [{ path: '1.txt', line: 1, text: 'No' }] },
    { type: 'pane.shell', task_id: 1 },
    { type: 'task.tell', task_id: 1, text: 'Stop' },
    { type: 'task.accept', task_id: 1 },
    { type: 'task.land', task_id: 1 },
    { type: 'task.done', task_id: 1 },
    { type: 'task.do', text: 'More' },
    { type: 'goal.queue', goal: 'More' },
    { type: 'goal.unqueue', place: 1 },
    { type: 'goal.beside', goal: 'More' },
    { type: 'supervisor.cancel' },
  ]) {
    expect((await reader.send(command)).status, command.type).toBe(403);
  }
  expect((await reader.send({ type: 'goal.diff' })).json).toEqual({ diff: '' });
});
