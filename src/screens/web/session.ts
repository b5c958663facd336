/**
 * The page's secret, which is needed along with the session cookie. It is kept in local storage, which all the
 * dashboard's tabs share and, unlike a cookie, other ports of the same host cannot read.
 */
import { PAGE_SECRET_FRAGMENT, PAGE_SECRET_HEADER } from '../../state/model/views/dashboard.ts';
import { SafeStorage } from './storage.ts';

const secrets = new SafeStorage(() => localStorage);
const NAME = 'cloop-session';

/** Read anew for each request, since another tab may have signed in again. */
export function sessionHeaders(): Record<string, string> {
  return { [PAGE_SECRET_HEADER]: secrets.get(NAME) };
}

/** Moves the secret from the address, where a sign-in has left it, into storage. */
export async function adoptSession(): Promise<void> {
  if (!location.hash.startsWith(PAGE_SECRET_FRAGMENT)) return;
  const secret = location.hash.slice(PAGE_SECRET_FRAGMENT.length);
  // An old address from the browser's history must not replace a secret that works.
  const response = await fetch('/api/viewer', { headers: { [PAGE_SECRET_HEADER]: secret } }).catch(() => null);
  if (response?.status !== 401) secrets.set(NAME, secret);
  history.replaceState(null, '', '/');
}

export function forgetSession(): void {
  secrets.set(NAME, '');
}
