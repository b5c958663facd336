import { expect, test } from 'vitest';
import { isLocal, proxyFor } from '../../../src/providers/http/proxy.ts';

function chosen(url: string, env: Record<string, string>) {
  const proxy = proxyFor(new URL(url), env);
  return proxy && `${proxy.protocol}//${proxy.hostname}:${proxy.port}`;
}

test.each([
  ['https', { https_proxy: 'http://lower:1', HTTPS_PROXY: 'http://upper:1' }, 'http://lower:1'],
  ['https', { https_proxy: '', HTTPS_PROXY: 'http://upper:1', all_proxy: 'http://all:1' }, 'http://upper:1'],
  ['https', { http_proxy: 'http://plain:1' }, null],
  ['http', { HTTP_PROXY: 'http://upper:1' }, 'http://upper:1'],
  ['http', { https_proxy: 'http://secure:1', ALL_PROXY: 'socks5h://all' }, 'socks5h://all:1080'],
  ['https', { https_proxy: 'bare:3128' }, 'http://bare:3128'],
  ['https', { https_proxy: 'bare' }, 'http://bare:1080'],
  ['https', { https_proxy: 'http://web:80/' }, 'http://web:80'],
  ['https', { https_proxy: 'https://[::1]' }, 'https://[::1]:443'],
])('%s with %j goes through %s', (scheme, env, proxy) => {
  expect(chosen(`${scheme}://api.example.test`, env)).toBe(proxy);
});

test.each([
  ['*', 'api.example.test', true],
  ['example.test', 'api.example.test', true],
  ['.example.test', 'example.test', true],
  ['*.example.test', 'api.example.test', true],
  ['other.test, EXAMPLE.test.', 'api.example.test.', true],
  ['ample.test', 'example.test', false],
  ['example.test', 'example.test.other', false],
  ['example.test:443', 'example.test', true],
  ['example.test:8443', 'example.test', false],
  ['10.0.0.0/8', '10.2.3.4', true],
  ['10.0.0.0/16,2.3.4,10.0.0.0/99,10.0.0.0/', '10.2.3.4', false],
  ['::1', '[::1]', true],
  ['fd00::/8', '[fd12::1]', true],
  ['localhost', '127.0.0.1', false],
  [',', 'example.test', false],
])('NO_PROXY=%s and %s: direct is %s', (NO_PROXY, host, direct) => {
  expect(chosen(`https://${host}`, { ALL_PROXY: 'proxy', NO_PROXY }) === null).toBe(direct);
});

test('a value that cannot be used is named, and its password is not shown', () => {
  const choose = () => chosen('https://example.test', { HTTPS_PROXY: 'ftp://me:secret@proxy' });
  expect(choose).toThrow(/^HTTPS_PROXY is not the address of an http, https or SOCKS proxy$/);
});

test('only loopback is local', () => {
  const hosts = ['localhost', '127.0.0.2', '[::1]', '0.0.0.0', '192.168.1.2', 'localhost.example.test'];
  expect(hosts.filter((host) => !isLocal(new URL(`http://${host}`)))).toEqual(hosts.slice(4));
});
