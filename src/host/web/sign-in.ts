import { Hono } from 'hono';
import type { Credentials } from './credentials.ts';
import { refusal } from './rights.ts';
import { hashOf, matches, newSecret } from './secrets.ts';

/** How a browser gets a session. */
export interface SignIn {
  /** The only routes that need no credential. */
  routes: Hono;
  /** The address to open just now. */
  address(): string;
  /** What to tell someone who has no session. */
  advice: string;
  /** Where they can sign in by themselves, if anywhere. */
  signInUrl: string | null;
}

const OWNER = { name: 'browser', scope: 'control', owner: true } as const;
const SESSION_HOURS = 24 * 30;

/** For the owner alone. A key opens one session; `onNext` then gets the address for another browser. */
export function keySignIn(origin: string, credentials: Credentials, onNext: (address: string) => void): SignIn {
  let key = newSecret();
  const address = (): string => `${origin}/?key=${key}`;
  const advice = 'Open the newest address that cloop ui printed.';
  const routes = new Hono().get('/', (c, next) => {
    const given = c.req.query('key');
    // A link checker's HEAD must not use the key up.
    if (given === undefined || c.req.method !== 'GET') return next();
    if (matches(given, hashOf(key))) {
      credentials.signIn(c, OWNER, SESSION_HOURS);
      key = newSecret();
      onNext(address());
    } else if (!credentials.mayLoadPage(c)) {
      throw refusal(401, `That key is wrong, or was already used. ${advice}`);
    }
    return Promise.resolve(c.redirect('/', 303));
  });
  return { routes, address, advice, signInUrl: null };
}
