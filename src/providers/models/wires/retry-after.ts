/** Longer than this is a usage limit to report, not a hiccup to sit out. */
const LONGEST_WAIT_MS = 20_000;
const YEAR_MS = 365 * 86_400_000;

/** How long a response asks us to wait, in ms. Null if it does not say. */
export function retryAfter(headers: Headers | undefined): number | null {
  const value = headers?.get('retry-after');
  if (!value) return null;
  const wait = Number.isNaN(Number(value)) ? Date.parse(value) - Date.now() : Number(value) * 1000;
  return wait >= 0 && wait < YEAR_MS ? wait : null;
}

/** The SDKs would sleep through any `retry-after`, even an hour's, unless the response tells them not to retry. */
export const impatientFetch: typeof fetch = async (input, init) => {
  const response = await fetch(input, init);
  if (response.ok || (retryAfter(response.headers) ?? 0) <= LONGEST_WAIT_MS) return response;
  const headers = new Headers(response.headers);
  headers.set('x-should-retry', 'false');
  return new Response(response.body, { status: response.status, headers });
};
