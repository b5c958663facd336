import { expect, test } from 'vitest';
import { dotenvSecrets } from '../../../src/host/services/setup/dotenv.ts';
import { Redactor } from '../../../src/state/model/config/redact.ts';
import { secretsInText } from '../../../src/state/model/proof/leaks.ts';
import { scratchDir, writeFiles } from '../../support/scratch.ts';

const RANDOM = 'q7Lm2Xv9Tb4Rk8Zp3Wd6Hn1Fc5Js0Yg7Ue2Ao9Bi4';
const found = (text: string, value = 'made/up"secret+1') =>
  secretsInText(text, [{ name: 'mine', value }]).map(({ name }) => name);

test.each([
  ['as it is', 'key = made/up"secret+1'],
  ['in JSON', JSON.stringify({ key: 'made/up"secret+1' })],
  ['in an address', `https://example.com/?key=${encodeURIComponent('made/up"secret+1')}`],
  ['in base64, with a newline after it', btoa('made/up"secret+1\n')],
])('a known secret is found %s', (_, text) => {
  expect(found(text)).toEqual(['mine']);
});

test.each(['ghp_', 'sk-ant-', 'sk_live_', 'glpat-', 'hf_', 'xoxb-', 'npm_'])(
  'a token that starts with %s is found and redacted',
  (start) => {
    const text = `token: "${start}${RANDOM.slice(0, 36)}"`;
    expect(found(text)).toHaveLength(1);
    expect(new Redactor().text(text)).toBe('token: "[redacted]"');
  },
);

test.each(['\n', '\\n', '\\n" +\n  "'])('a private key is found, its lines joined by %j', (glue) => {
  expect(found(['-----BEGIN RSA', 'PRIVATE KEY-----'].join(' ') + glue + RANDOM + RANDOM)).toEqual(['a private key']);
});

test.each([
  `ghp_${'x'.repeat(36)}`,
  ['AKIA', 'IOSFODNN7EXAMPLE'].join(''),
  'sk-ant-your-key-goes-here-please',
  'PRIVATE KEY-----',
  'task-runner-for-all-of-the-many-projects',
])('%s is no secret', (text) => {
  expect(found(text)).toEqual([]);
});

test('a .env file gives its secrets, and not its ports, hosts or stand-ins', async () => {
  const root = scratchDir();
  writeFiles(root, {
    '.git/HEAD': '',
    '.env': '\uFEFFexport ROOT_TOKEN="made-up-root" # ours\r\n',
    'app/.env.example': 'JWT_SECRET=not-so-secret\n',
    'app/.env': [
      'JWT_SECRET=not-so-secret',
      'SECRET_KEY_BASE=made-up-base',
      'DATABASE_URL=postgres://app:made-up-pass@db/app',
      'LOCAL_URL=postgres://postgres:postgres@localhost/app',
      'API_URL=https://api.example.org/v1',
      'TOKEN_URL=https://id.internal/oauth/token',
      'KEY_FILE=certs/server.key',
      'NEXT_PUBLIC_MAP_KEY=made-up-public',
      'STRIPE_KEY=your-key-here',
      'APP_NAME=tide-tables',
      `SIGNER=${RANDOM}`,
    ].join('\n'),
    'app/web/.env.local': "SMTP_PASS='made up #smtp'\n",
    'app/node_modules/dep/.env': 'DEP_KEY=not-the-users\n',
    'app/lib/.env/bin/python': '',
  });
  const secrets = await dotenvSecrets(`${root}/app`);
  expect(secrets.map(({ name, value }) => `${name}: ${value}`).sort()).toEqual([
    'DATABASE_URL from .env: made-up-pass',
    'DATABASE_URL from .env: postgres://app:made-up-pass@db/app',
    'ROOT_TOKEN from ../.env: made-up-root',
    'SECRET_KEY_BASE from .env: made-up-base',
    `SIGNER from .env: ${RANDOM}`,
    'SMTP_PASS from web/.env.local: made up #smtp',
  ]);
});

test.each([
  ['DATABASE_URL=postgres://app:made%40up-pass@db/app', 'made@up-pass'],
  [`STORAGE=Protocol=https;AccountName=acme;AccountKey=${RANDOM}==;Suffix=x`, `${RANDOM}==`],
  ['CONN="Server=db;User Id=sa;Password=made-up-pass;"', 'made-up-pass'],
  [`SENTRY_DSN=https://${RANDOM}@ingest.example.com/42`, RANDOM],
  ['ADMIN_PASSWORD=ma#de-up-pass', 'ma#de-up-pass'],
  ['# OLD_API_KEY=made-up-old', 'made-up-old'],
  ['API_KEY=made-up-first\nAPI_KEY=made-up-second', 'made-up-first'],
  ['TOKEN_EXPIRY_MS=86400000', null],
  ['SESSION_KEY=session_id', null],
  ['MINIO_SECRET_KEY=minioadmin', null],
])('the line %s holds the secret %s', async (line, secret) => {
  const root = scratchDir();
  writeFiles(root, { '.git/HEAD': '', '.env': line });
  const values = (await dotenvSecrets(root)).map(({ value }) => value);
  expect(values).toEqual(secret ? expect.arrayContaining([secret]) : []);
});
