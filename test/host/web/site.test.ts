import { describe, expect, test } from 'vitest';
import { originOf, siteOf } from '../../../src/host/web/site.ts';
import { uiSchema } from '../../../src/state/model/config/ui.ts';
import { certificate } from '../../support/dashboard.ts';
import { scratchDir } from '../../support/scratch.ts';

const OIDC = {
  enabled: true,
  issuer: 'https://id.example.com',
  client_id: 'cloop',
  redirect_url: 'https://cloop.example.com/auth/callback',
  admin_emails: ['admin@example.com'],
};
const site = (host: string, ui = {}, root = '/') => siteOf({ host, port: 8080 }, uiSchema.parse(ui), root);

test('loopback needs nothing', () => {
  expect(['127.0.0.1', 'localhost', '::1', '[::1]'].map((host) => originOf(site(host)))).toEqual([
    'http://127.0.0.1:8080',
    'http://localhost:8080',
    'http://[::1]:8080',
    'http://[::1]:8080',
  ]);
});

test('anything else needs both TLS and sign-in', () => {
  const root = scratchDir();
  certificate(root);
  const tls = { cert_file: 'site.crt', key_file: 'site.key' };
  for (const host of ['0.0.0.0', '::', '', '192.0.2.1', '127.example.com']) {
    expect(() => site(host), host).toThrow(/Set up TLS .* and sign-in/);
  }
  expect(() => site('0.0.0.0', { tls }, root)).toThrow('Set up sign-in');
  expect(() => site('0.0.0.0', { tls, oidc: { ...OIDC, enabled: false } }, root)).toThrow('Set up sign-in');
  expect(() => site('0.0.0.0', { oidc: OIDC })).toThrow('Set up TLS');
  expect(() => site('0.0.0.0', { tls, oidc: { ...OIDC, redirect_url: '' } }, root)).toThrow('redirect_url');
  expect(originOf(site('0.0.0.0', { tls, oidc: OIDC }, root))).toBe('https://cloop.example.com');

  const secured = (files) => () => site('localhost', { tls: { ...tls, ...files } }, root);
  expect(secured({ key_file: '' })).toThrow('Give both');
  expect(secured({ key_file: 'lost.key' })).toThrow('lost.key is missing');
  expect(secured({ key_file: certificate(root, 'other').key })).toThrow('not a certificate and its key');
});

describe('sign-in that could not work, or not safely, is refused', () => {
  test.each([
    [{ issuer: '' }, 'ui.oidc.issuer is not set'],
    [{ client_id: '' }, 'ui.oidc.client_id is not set'],
    [{ admin_emails: [] }, 'Nobody could sign in'],
    [{ admin_emails: ['*@example.com'] }, 'one whole email address'],
    [{ issuer: 'http://id.example.com' }, 'in the clear'],
    [{ redirect_url: 'http://cloop.example.com/auth/callback' }, 'in the clear'],
    [{ redirect_url: 'https://cloop.example.com/back' }, 'https://cloop.example.com/auth/callback'],
  ])('%o', (change, reason) => {
    expect(() => site('127.0.0.1', { oidc: { ...OIDC, ...change } })).toThrow(reason);
  });
});
