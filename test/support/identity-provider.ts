/** A real OpenID Connect provider on loopback. Any password opens any account, whose name is its address. */
import { once } from 'node:events';
import { createServer } from 'node:http';
import Provider from 'oidc-provider';
import { onTestFinished } from 'vitest';

export const CLIENT = { client_id: 'cloop', client_secret: 'a made-up secret' };

export async function identityProvider() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const redirect_uris: string[] = [];
  // The dashboard reads the provider's description before it has a port, so its address is registered afterwards.
  const provide = () =>
    new Provider(issuer, {
      clients: redirect_uris.length > 0 ? [{ ...CLIENT, redirect_uris }] : [],
      pkce: { required: () => true },
      claims: { email: ['email', 'email_verified'] },
      cookies: { keys: ['a made-up key'] },
      ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
      findAccount: (_, id) => ({
        accountId: id,
        claims: () => ({ sub: id, email: id, email_verified: !id.startsWith('unverified') }),
      }),
    }).callback();
  let answer = provide();
  server.on('request', (request, response) => answer(request, response));
  return {
    issuer,
    register(origin: string) {
      redirect_uris.push(`${origin}/auth/callback`);
      answer = provide();
    },
  };
}
