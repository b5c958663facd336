import type { Standing } from './types.ts';

export const SIGNED_OUT: Standing = { signed_in: false, route: 'unknown', text: 'no account: it is not signed in' };
export const UNTOLD: Standing = { signed_in: null, route: 'unknown', text: 'whichever account it is signed in to' };

export function paidBy(route: Standing['route'], text: string): Standing {
  return { signed_in: true, route, text };
}

/** The first group of each match. */
export function captures(text: string, pattern: RegExp): string[] {
  return [...text.matchAll(pattern)].flatMap(([, captured]) => captured ?? []);
}
