import type { AccountStatus } from './types.ts';

export const SIGNED_OUT: AccountStatus = {
  signed_in: false,
  route: 'unknown',
  text: 'no account: it is not signed in',
};
export const UNKNOWN_ACCOUNT: AccountStatus = {
  signed_in: null,
  route: 'unknown',
  text: 'whichever account it is signed in to',
};

export function paidBy(route: AccountStatus['route'], text: string): AccountStatus {
  return { signed_in: true, route, text };
}

/** The first group of each match. */
export function captures(text: string, pattern: RegExp): string[] {
  return [...text.matchAll(pattern)].flatMap(([, captured]) => captured ?? []);
}
