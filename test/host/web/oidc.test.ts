import { expect, test } from 'vitest';
import { discover, oidcSignIn } from '../../../src/host/web/oidc.ts';
import { configSchema } from '../../../src/state/model/config/config.ts';
import { setEnv } from '../../support/agents.ts';
import { serve } from '../../support/scripted-api.ts';

const ORIGIN = 'http://127.0.0.1';
const email = 'lead@example.com';

/** Signs in with a provider whose ID token has these claims. Its userinfo has only the address, as Entra's has. */
async function signIn(claims: object, proxied = false) {
  let nonce = '';
  const answer = ({ path }) => {
    const now = Math.floor(Date.now() / 1000);
    const token = [
      { alg: 'RS256' },
      { iss: issuer, aud: 'cloop', sub: 'one', iat: now, exp: now + 600, nonce, ...claims },
      '',
    ];
    const id_token = token.map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.');
    const endpoints = ['authorization', 'token', 'userinfo'].map((name) => [`${name}_endpoint`, `${issuer}/${name}`]);
    const bodies = { token: { id_token, access_token: 'a', token_type: 'bearer' }, userinfo: { sub: 'one', email } };
    return { status: 200, body: bodies[path.split('/').at(-1)] ?? { issuer, ...Object.fromEntries(endpoints) } };
  };
  const [server, proxy] = [await serve(answer), await serve(answer)];
  const issuer = server.url;
  if (proxied) setEnv({ http_proxy: proxy.url });
  const { ui } = configSchema.parse({
    ui: { oidc: { enabled: true, issuer, client_id: 'cloop', admin_emails: [email] } },
  });
  let viewer = null;
  const credentials = { signIn: (_, admitted) => (viewer = admitted) };
  const { routes } = oidcSignIn(await discover(ui.oidc), ORIGIN, credentials, { name: 'pending', options: {} });
  routes.onError((error, c) => c.text(error.message));

  const { headers } = await routes.request('/auth/login');
  const asked = new URL(headers.get('location')).searchParams;
  nonce = asked.get('nonce');
  const cookie = headers.get('set-cookie').split(';')[0];
  const response = await routes.request(`/auth/callback?code=c&state=${asked.get('state')}`, { headers: { cookie } });
  return { viewer, said: await response.text(), direct: server.requests.length, proxied: proxy.requests.length };
}

test.each([true, '1'])("Entra's xms_edov of %j proves the address", async (xms_edov) => {
  expect((await signIn({ email, xms_edov })).viewer).toEqual({ name: email, scope: 'control' });
});

test.each([
  [{ email, xms_edov: false }, 'Verify it there'],
  [{ email, xms_edov: '0' }, 'Verify it there'],
  [{ email, xms_edov: true, email_verified: false }, 'Verify it there'],
  [{ email }, 'xms_edov'],
  [{ xms_edov: true }, 'xms_edov'],
])('%j does not', async (claims, advice) => {
  expect(await signIn(claims)).toMatchObject({ viewer: null, said: expect.stringContaining(advice) });
});

test('the provider is reached through the proxy', async () => {
  const result = await signIn({ email, email_verified: true }, true);
  expect(result).toMatchObject({ viewer: { name: email }, direct: 0, proxied: 2 });
});
