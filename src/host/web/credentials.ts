/**
 * Who is asking: a browser with a session, or a script with a token.
 *
 * A browser sends a cookie to every port of the host, so any other local server that the user visits receives it.
 * A session therefore has a second secret, which the page keeps in storage that only its own origin can read.
 * The cookie alone fetches the page's files, which hold nothing of the project. All else needs both.
 */

import type { Context, MiddlewareHandler } from 'hono';
import { deleteCookie, getCookie, setCookie } from 'hono/cookie';
import type { CookieOptions } from 'hono/utils/cookie';
import { PAGE_SECRET_FRAGMENT, PAGE_SECRET_HEADER } from '../../state/model/views/dashboard.ts';
import type { Layout } from '../../state/store/layout.ts';
import type { Person } from './rights.ts';
import { refusal } from './rights.ts';
import { hashOf, matches, newSecret } from './secrets.ts';
import { originOf, type Site } from './site.ts';
import { findToken } from './tokens.ts';

export interface Credential extends Person {
  id: string;
  kind: 'cookie' | 'token';
  /** Whether it is still valid: not signed out, revoked or expired since it was presented. */
  holds(): boolean;
}

export interface Cookie {
  name: string;
  options: CookieOptions;
}

interface Session {
  viewer: Person;
  expires: number;
  pageSecretHash: string;
}

/** A browser shares cookies among all ports of a host, so the port in the name keeps two dashboards apart. */
export function cookieFor(site: Site, purpose: string): Cookie {
  const setting = site.oidc?.cookie_secure ?? 'auto';
  const secure = setting === 'auto' ? originOf(site).startsWith('https:') : setting === true || setting === 'always';
  return {
    name: `${secure ? '__Host-' : ''}cloop-${purpose}-${site.port}`,
    // Strict would hold the cookie back on the way home from the sign-in provider.
    options: { httpOnly: true, sameSite: 'Lax', path: '/', secure },
  };
}

/** Sessions are kept in memory, so ending the dashboard signs everyone out. */
export class Credentials {
  readonly #layout: Layout;
  readonly #cookie: Cookie;
  readonly #sessions = new Map<string, Session>();
  /** Keyed by the request that has just signed in. */
  readonly #newPageSecrets = new WeakMap<Context, string>();

  constructor(layout: Layout, site: Site) {
    this.#layout = layout;
    this.#cookie = cookieFor(site, 'session');
  }

  signIn(c: Context, viewer: Person, hours: number): void {
    for (const id of this.#sessions.keys()) if (!this.#session(id)) this.#sessions.delete(id);
    const [secret, pageSecret] = [newSecret(), newSecret()];
    const expires = Date.now() + hours * 3_600_000;
    this.#sessions.set(hashOf(secret), { viewer, expires, pageSecretHash: hashOf(pageSecret) });
    this.#newPageSecrets.set(c, pageSecret);
    setCookie(c, this.#cookie.name, secret, { ...this.#cookie.options, maxAge: Math.ceil(hours * 3600) });
  }

  /** Adds the page's secret to the redirect that ends a sign-in. A browser never sends a fragment to any server. */
  readonly handOverPageSecret: MiddlewareHandler = async (c, next) => {
    await next();
    const pageSecret = this.#newPageSecrets.get(c);
    if (pageSecret) c.header('Location', `/${PAGE_SECRET_FRAGMENT}${pageSecret}`);
  };

  signOut(c: Context, { id }: Credential): void {
    this.#sessions.delete(id);
    deleteCookie(c, this.#cookie.name, this.#cookie.options);
  }

  /** Null if the request has none. A token that opens nothing is refused with the reason. */
  of(c: Context): Credential | null {
    const authorization = c.req.header('authorization');
    if (authorization) return this.#ofToken(/^Bearer +(\S+)$/i.exec(authorization)?.[1] ?? '');
    const id = this.#sessionId(c);
    const session = this.#session(id);
    if (!session || !matches(c.req.header(PAGE_SECRET_HEADER) ?? '', session.pageSecretHash)) return null;
    return { ...session.viewer, id, kind: 'cookie', holds: () => this.#session(id) !== null };
  }

  /** A browser cannot add a header when it loads a page, so the cookie is enough for that. */
  mayLoadPage(c: Context): boolean {
    return this.#session(this.#sessionId(c)) !== null || this.of(c) !== null;
  }

  #sessionId(c: Context): string {
    return hashOf(getCookie(c, this.#cookie.name) ?? '');
  }

  #session(id: string): Session | null {
    const session = this.#sessions.get(id);
    return session && session.expires > Date.now() ? session : null;
  }

  #ofToken(token: string): Credential {
    const info = findToken(this.#layout, token);
    if (info?.status !== 'active') {
      throw refusal(401, `That token is ${info?.status ?? 'not known here'}. Make one with: cloop hub token create`);
    }
    const holds = (): boolean => findToken(this.#layout, token)?.status === 'active';
    return { name: `token:${info.name}`, scope: info.scope, id: info.id, kind: 'token', holds };
  }
}
