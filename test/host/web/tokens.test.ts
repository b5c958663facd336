import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createToken, findToken, listTokens, revokeToken } from '../../../src/host/web/tokens.ts';
import { layoutOf } from '../../../src/state/store/layout.ts';
import { scratchDir } from '../../support/scratch.ts';

function withToken(lifetime_ms = 60_000) {
  const layout = layoutOf(scratchDir(), scratchDir());
  const create = (name = 'ci') => createToken(layout, { name, scope: 'read', lifetime_ms });
  const { token, info } = create();
  return { layout, create, token, info, file: join(layout.privateDir, 'tokens', `${info.id}.json`) };
}

test('only a hash is stored, and only the whole token opens its own project', () => {
  const { layout, token, file } = withToken();
  expect(readFileSync(file, 'utf8')).not.toContain(token.slice(-43));
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(findToken(layout, token)).toMatchObject({ name: 'ci', scope: 'read', status: 'active' });
  expect(findToken(layout, token.slice(0, -43) + 'a'.repeat(43))).toBeNull();
  expect(findToken(layoutOf(scratchDir(), layout.home), token)).toBeNull();
});

test('a token expires', () => {
  const { layout, token } = withToken(0);
  expect(findToken(layout, token).status).toBe('expired');
});

test('a name is taken until its token is revoked', () => {
  const { layout, create, token, info } = withToken();
  expect(create).toThrow('is in use');
  expect(() => create('two\nlines')).toThrow('is named with');
  expect(() => revokeToken(layout, 'other')).toThrow('No token has');
  revokeToken(layout, info.id);
  expect(findToken(layout, create().token).status).toBe('active');
  expect(findToken(layout, token).status).toBe('revoked');
});

test('a damaged file opens nothing, and a newer one is refused', () => {
  const { layout, token, file } = withToken();
  writeFileSync(file, '{');
  expect(findToken(layout, token)).toBeNull();
  writeFileSync(file, '{"format": 2}');
  expect(() => listTokens(layout)).toThrow('newer cloop');
});
