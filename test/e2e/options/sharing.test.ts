import { createHmac } from 'node:crypto';
import { expect, test } from 'vitest';
import { ask, dashboard } from '../../support/dashboard.ts';
import { comment, thread, withGitHub } from '../../support/github.ts';
import { CLIENT, identityProvider } from '../../support/identity-provider.ts';
import { planned, task } from '../../support/project.ts';
import { receiver } from '../../support/receiver.ts';
import { waitFor } from '../../support/wait.ts';
import { install, serving } from './support.ts';

test("pr's flags say where it goes, what goes, and whose comments come back", () => {
  const project = planned([task(1)]);
  const hub = withGitHub(project);
  project.sh(`git push -q origin main:release && git commit -q --allow-empty -m Mine
    git init -q --bare ~/hub/me/thing.git && git remote add fork https://github.example/me/thing.git`);
  project.ok('run');

  const route = ['--remote', 'fork', '--branch', 'topic', '--base', 'release'];
  project.ok('pr', '--yes', '--draft', '--title', 'My title', '--with-mine', ...route);
  expect(hub.callsWith('create')[0].args.join(' ')).toMatch(
    /(?=.*--draft)(?=.*--title My title)(?=.*--base release)(?=.*--head me:topic)/,
  );
  expect(project.sh('git -C ~/hub/me/thing.git log --format=%s topic')).toBe('Task 1\nMine\nStart');

  hub.pull({ headRepositoryOwner: { login: 'me' } });
  hub.threads([thread([comment(1, 'Passing by', { authorAssociation: 'NONE' })])]);
  expect(project.ok('pr', 'comments').stderr).toContain('Left out 1 comment');
  project.ok('pr', 'comments', '--anyone');
  expect(project.tasks().slice(1)).toMatchObject([{ description: expect.stringContaining('Passing by') }]);
});

test("notify's keys choose the receivers, the events, the headers and the signature", async () => {
  const [slack, discord, custom] = [await receiver(), await receiver(), await receiver()];
  const notify = {
    ...{ slack_webhook: slack.url, discord_webhook: discord.url, custom_webhook: custom.url },
    ...{ events: ['end'], secret: 'made-up-secret', headers: { 'X-Team': 'blue' } },
  };
  const project = planned([task(1)], { config: { notify }, worker: 'exit 1' });
  await serving(project, 1, 'run', '--no-heal');

  expect([slack, discord, custom].map(({ got }) => got.map(({ json }) => json))).toMatchObject([
    [{ text: expect.stringContaining('Not complete') }],
    [{ content: expect.stringContaining('Not complete') }],
    [{ event: 'end' }],
  ]);
  const [{ headers, body }] = custom.got;
  const signature = `sha256=${createHmac('sha256', notify.secret).update(body).digest('hex')}`;
  expect(headers).toMatchObject({ 'x-team': 'blue', 'x-hub-signature-256': signature });
});

test('ui listens on --host and opens a browser unless told not to, and a token lasts as long as it was given', async () => {
  const project = planned([task(1)]);
  const opener = '#!/bin/sh\necho "$1" >> ~/opened\n';
  install(project, { 'xdg-open': opener, open: opener });
  const quiet = await dashboard(project, '--host', 'localhost');
  expect(quiet.origin).toMatch(/^http:\/\/localhost:/);
  const eager = project.start('ui', '--port', '0');
  await eager.until('http://127.0.0.1:');
  const opened = await waitFor(() => project.readHome('opened'), 'a browser');
  expect(opened).toMatch(/^http:\/\/127\.0\.0\.1:\S+\n$/);

  project.ok('hub', 'token', 'create', '--expires', '2d');
  const [{ created_at, expires_at }] = project.json('hub', 'token', 'list');
  expect(Math.round((Date.parse(expires_at) - Date.parse(created_at)) / 3_600_000)).toBe(48);
});

test.each([
  [{ client_secret: CLIENT.client_secret }, {}],
  [{ client_secret_env: 'MY_SECRET' }, { MY_SECRET: CLIENT.client_secret }],
])('sign-in asks for ui.oidc.scopes, marks its cookie as told, and proves itself with %j', async (secret, env) => {
  const provider = await identityProvider();
  const oidc = {
    ...{ enabled: true, issuer: provider.issuer, client_id: CLIENT.client_id, viewer_emails: ['a@example.com'] },
    ...{ scopes: ['groups'], cookie_secure: 'always', ...secret },
  };
  const { origin } = await dashboard(planned([task(1)], { config: { ui: { oidc } }, env }));
  provider.register(origin);

  const { headers } = await ask(origin, '/auth/login');
  const asked = new URL(headers.location).searchParams;
  const [cookie] = headers['set-cookie'];
  expect([asked.get('scope'), cookie]).toEqual(['openid email groups', expect.stringContaining('; Secure')]);
  // The provider looks at a code only once it knows the client, so this complaint means that the secret was right.
  const answer = new URLSearchParams({ code: 'made-up', state: asked.get('state'), iss: provider.issuer });
  const { json } = await ask(origin, `/auth/callback?${answer}`, { headers: { cookie: cookie.split(';')[0] } });
  expect(json.error).toContain('grant request is invalid');
});
