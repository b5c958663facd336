/** Sign-in through an OpenID Connect provider: the code flow with PKCE, then an allow-list of verified addresses. */
import { Hono } from 'hono';
import { deleteCookie, getSignedCookie, setSignedCookie } from 'hono/cookie';
import * as client from 'openid-client';
import { failed, messageOf } from '../../state/model/common/errors.ts';
import type { OidcConfig } from '../../state/model/config/ui.ts';
import type { Viewer } from '../../state/model/views/dashboard.ts';
import type { Cookie, Credentials } from './credentials.ts';
import { refusal } from './rights.ts';
import { newSecret } from './secrets.ts';
import type { SignIn } from './sign-in.ts';
import { CALLBACK_PATH } from './site.ts';

const LOGIN_PATH = '/auth/login';
const LOGIN_SECONDS = 600;

export interface Provider {
  config: OidcConfig;
  server: client.Configuration;
}

export async function discover(config: OidcConfig): Promise<Provider> {
  const secret = process.env[config.client_secret_env] || config.client_secret;
  // A host that the dashboard starts inherits this environment, and its workers inherit the host's.
  delete process.env[config.client_secret_env];
  const issuer = new URL(config.issuer);
  const authenticate: client.ClientAuth = (server, ...request) => {
    const basic = server.token_endpoint_auth_methods_supported?.includes('client_secret_basic') ?? true;
    const method = basic ? client.ClientSecretBasic : client.ClientSecretPost;
    return (secret ? method(secret) : client.None())(server, ...request);
  };
  try {
    const execute = issuer.protocol === 'http:' ? [client.allowInsecureRequests] : [];
    const { proxiedFetch } = await import('../../providers/http/client.ts');
    const send: client.CustomFetch = (url, request) => proxiedFetch(url, request as RequestInit);
    const options = { execute, timeout: 15, [client.customFetch]: send };
    return { config, server: await client.discovery(issuer, config.client_id, {}, authenticate, options) };
  } catch (error) {
    throw failed(`Cannot use the sign-in provider at ${config.issuer}: ${reasonOf(error)}. Check ui.oidc.issuer.`);
  }
}

/** The `pending` cookie carries a sign-in's secrets, so that unfinished sign-ins cost the server no memory. */
export function oidcSignIn(
  { config, server }: Provider,
  origin: string,
  credentials: Credentials,
  pending: Cookie,
): SignIn {
  const signingKey = newSecret();
  const redirect_uri = origin + CALLBACK_PATH;
  const routes = new Hono();

  routes.get(LOGIN_PATH, async (c) => {
    const [state, nonce, verifier] = [newSecret(), newSecret(), newSecret()];
    const options = { ...pending.options, maxAge: LOGIN_SECONDS };
    await setSignedCookie(c, pending.name, [state, nonce, verifier].join(':'), signingKey, options);
    const url = client.buildAuthorizationUrl(server, {
      redirect_uri,
      scope: [...new Set(['openid', 'email', ...config.scopes])].join(' '),
      state,
      nonce,
      code_challenge: await client.calculatePKCECodeChallenge(verifier),
      code_challenge_method: 'S256',
    });
    return c.redirect(url);
  });

  routes.get(CALLBACK_PATH, async (c) => {
    const begun = await getSignedCookie(c, signingKey, pending.name);
    deleteCookie(c, pending.name, pending.options);
    if (!begun) throw refusal(401, 'This sign-in took too long, or began in another browser. Sign in again.');
    const [expectedState, expectedNonce, pkceCodeVerifier] = begun.split(':');
    const answer = new URL(redirect_uri + new URL(c.req.url).search);
    const claims = await claimsOf(server, answer, { expectedState, expectedNonce, pkceCodeVerifier }).catch((error) => {
      throw refusal(401, `The sign-in failed: ${reasonOf(error)}.`);
    });
    credentials.signIn(c, admit(claims, config), config.session_ttl_hours);
    return c.redirect('/', 303);
  });

  return {
    routes,
    address: () => `${origin}/`,
    advice: 'Sign in to see this project.',
    signInUrl: origin + LOGIN_PATH,
  };
}

type Claims = Record<string, unknown>;

/** Some providers put the address in the ID token, and others only behind their userinfo endpoint. */
async function claimsOf(
  server: client.Configuration,
  answer: URL,
  checks: client.AuthorizationCodeGrantChecks,
): Promise<Claims> {
  const tokens = await client.authorizationCodeGrant(server, answer, checks);
  const claims = tokens.claims();
  if (!claims) throw new Error('the provider sent no ID token');
  return 'email' in claims && ('email_verified' in claims || 'xms_edov' in claims)
    ? claims
    : client.fetchUserInfo(server, tokens.access_token, claims.sub);
}

/** Microsoft Entra sends no `email_verified`. Its `xms_edov` says that the owner of the address's domain is verified. */
function isVerified({ email_verified, xms_edov }: Claims): boolean {
  if (email_verified !== undefined) return email_verified === true || email_verified === 'true';
  return xms_edov === true || xms_edov === 'true' || xms_edov === 1 || xms_edov === '1';
}

function admit(claims: Claims, { admin_emails, viewer_emails }: OidcConfig): Viewer {
  const { email } = claims;
  if (typeof email !== 'string' || !isVerified(claims)) {
    const next =
      'email_verified' in claims || 'xms_edov' in claims
        ? 'Verify it there, then sign in again.'
        : "Ask this dashboard's owner to have it send email_verified, or with Microsoft Entra the optional claims email and xms_edov.";
    throw refusal(403, `Your provider does not vouch for your email address. ${next}`);
  }
  const name = folded(email);
  if (admin_emails.map(folded).includes(name)) return { name, scope: 'control' };
  if (viewer_emails.map(folded).includes(name)) return { name, scope: 'read' };
  throw refusal(403, `${name} is not on this dashboard's list. Ask its owner to add you under ui.oidc.`);
}

/** Lower-cases ASCII only: the full rules turn the Kelvin sign into a k, and so one person's address into another's. */
function folded(email: string): string {
  return email.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
}

function reasonOf(error: unknown): string {
  if (error instanceof client.ResponseBodyError || error instanceof client.AuthorizationResponseError) {
    return error.error_description ?? error.error;
  }
  return messageOf(error instanceof Error && error.cause instanceof Error ? error.cause : error);
}
