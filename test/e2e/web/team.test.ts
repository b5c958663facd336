import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ask, caller, certificate, dashboard, pageSecret } from '../../support/dashboard.ts';
import { CLIENT, identityProvider } from '../../support/identity-provider.ts';
import { planned, task } from '../../support/project.ts';
import { waitFor } from '../../support/wait.ts';

/** Keeps cookies and the page's secret, as a browser would, and fills in the provider's forms. */
function person(origin: string, ca: Buffer) {
  const jar = new Map<string, string>();
  let secret = {};
  const cookie = () => [...jar].map((pair) => pair.join('=')).join('; ');
  async function visit(url: URL, form?: object) {
    const headers = { cookie: cookie(), 'content-type': 'application/x-www-form-urlencoded' };
    const body = form && String(new URLSearchParams(form));
    const response = await ask(url.origin, url.pathname + url.search, { ca, headers, body });
    for (const line of response.headers['set-cookie'] ?? []) jar.set(...line.split(';')[0].split(/=(.*)/, 2));
    if (url.pathname === '/auth/callback') secret = pageSecret(response);
    return response;
  }
  /** Goes as far as the address that the provider sends the browser back to. */
  async function authorize(login: string) {
    let url = new URL('/auth/login', origin);
    while (url.pathname !== '/auth/callback') {
      let response = await visit(url);
      const prompt = /name="prompt" value="(\w+)"/.exec(response.body)?.[1];
      if (prompt) response = await visit(url, { prompt, login, password: 'any' });
      expect(response.headers.location, response.body).toBeDefined();
      url = new URL(response.headers.location, url);
    }
    return url;
  }
  return {
    visit,
    authorize,
    signIn: async (login: string) => visit(await authorize(login)),
    api: () => caller(origin, { cookie: cookie(), origin, ...secret }, { ca }),
  };
}

test('a team signs in over TLS', async () => {
  const provider = await identityProvider();
  const project = planned([task(1)], {
    env: { CLOOP_OIDC_CLIENT_SECRET: CLIENT.client_secret },
    worker: 'env > "$HOME/env"; echo done > 1.txt',
  });
  const { cert, key } = certificate(project.home);
  const ca = readFileSync(cert);
  const oidc = {
    enabled: true,
    issuer: provider.issuer,
    client_id: CLIENT.client_id,
    admin_emails: ['Admin@example.com', 'unverified@example.com'],
    viewer_emails: ['viewer@example.com'],
  };
  project.configure({ ui: { oidc } });
  const { origin, address } = await dashboard(project, '--tls-cert', cert, '--tls-key', key);
  provider.register(origin);
  expect(address).toMatch(/^https:\/\/127\.0\.0\.1:\d+\/$/);

  await expect(ask(origin, '/')).rejects.toThrow(/self-signed/);
  const door = await ask(origin, '/', { ca, headers: { accept: 'text/html' } });
  expect([door.status, door.body]).toEqual([401, expect.stringContaining(`href="${origin}/auth/login"`)]);

  const admin = person(origin, ca);
  const callback = await admin.authorize('admin@example.com');
  expect((await person(origin, ca).visit(callback)).json.error).toContain('another browser');
  const entry = await admin.visit(callback);
  expect(entry.headers['set-cookie'].at(-1)).toMatch(/^__Host-cloop-session.*Max-Age=86400;.*HttpOnly; Secure/);
  expect((await admin.visit(new URL('/api/status', origin))).status).toBe(401);
  const stream = await admin.api().listen();
  await admin.api().send({ type: 'run.start' });
  await stream.until(({ entry }) => entry?.type === 'command.sent' && entry.user === 'admin@example.com');
  await stream.until(({ type }) => type === 'run.ended');
  expect(project.readHome('env')).not.toContain(CLIENT.client_secret);

  const viewer = person(origin, ca);
  await viewer.signIn('viewer@example.com');
  expect((await viewer.api().call('/api/status')).json.status).toBe('complete');
  expect((await viewer.api().send({ type: 'task.retry', task_id: 1 })).status).toBe(403);

  for (const member of [admin, viewer]) expect((await member.api().send({ type: 'projects.list' })).status).toBe(403);

  for (const [login, reason] of [
    ['outsider@example.com', "not on this dashboard's list"],
    ['unverified@example.com', 'does not vouch'],
  ]) {
    const other = person(origin, ca);
    expect((await other.signIn(login)).json.error).toContain(reason);
    expect((await other.api().call('/api/status')).status).toBe(401);
  }
  const muddled = person(origin, ca);
  const altered = await muddled.authorize('admin@example.com');
  altered.searchParams.set('state', 'other');
  expect((await muddled.visit(altered)).json.error).toMatch(/sign-in failed.*state/);

  const signedIn = admin.api();
  await signedIn.call('/auth/logout', {});
  expect((await signedIn.call('/api/status')).status).toBe(401);
  await stream.ended();

  project.configure({ ui: { oidc: { ...oidc, session_ttl_hours: 0.0002 }, tls: { cert_file: cert, key_file: key } } });
  const brief = await dashboard(project);
  provider.register(brief.origin);
  const guest = person(brief.origin, ca);
  expect((await guest.signIn('viewer@example.com')).status).toBe(303);
  await waitFor(async () => (await guest.api().call('/api/viewer')).status === 401, 'the session to expire');
});
