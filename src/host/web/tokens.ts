/** Tokens for scripts. Each is a file of its own, so that making and revoking them needs no lock. */
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import * as z from 'zod';
import { invalid } from '../../state/model/common/errors.ts';
import { type Scope, scopeSchema } from '../../state/model/views/dashboard.ts';
import { listDir, readText, writeWhole } from '../../state/store/disk.ts';
import type { Layout } from '../../state/store/layout.ts';
import { parseStored, toJson } from '../../state/store/stored.ts';
import { hashOf, matches, newSecret } from './secrets.ts';

const TOKEN_FORMAT = 1;
const TOKEN = /^cloop_([0-9a-f]{12})_[\w-]{43}$/;
const FILE = /^([0-9a-f]{12})\.json$/;

const recordSchema = z.object({
  format: z.literal(TOKEN_FORMAT),
  id: z.string(),
  name: z.string(),
  scope: scopeSchema,
  hash: z.string().regex(/^[0-9a-f]{64}$/),
  created_at: z.iso.datetime(),
  expires_at: z.iso.datetime(),
  revoked_at: z.iso.datetime().nullable(),
});
type TokenRecord = z.infer<typeof recordSchema>;

export interface TokenInfo extends Omit<TokenRecord, 'format' | 'hash'> {
  status: 'active' | 'expired' | 'revoked';
}

export interface TokenRequest {
  name?: string;
  scope: Scope;
  lifetime_ms: number;
}

export function createToken(layout: Layout, request: TokenRequest): { token: string; info: TokenInfo } {
  const id = randomBytes(6).toString('hex');
  const { name = id, scope, lifetime_ms } = request;
  if (!/^\w[\w.@-]{0,63}$/.test(name)) {
    throw invalid('A token is named with up to 64 letters, digits, dots and dashes, such as nightly-ci.');
  }
  if (listTokens(layout).some((each) => each.name === name && each.status === 'active')) {
    throw invalid(`A token named ${name} is in use. Choose another name, or run: cloop hub token revoke ${name}`);
  }
  const token = `cloop_${id}_${newSecret()}`;
  const now = Date.now();
  const record: TokenRecord = {
    format: TOKEN_FORMAT,
    id,
    name,
    scope,
    hash: hashOf(token),
    created_at: new Date(now).toISOString(),
    expires_at: new Date(now + lifetime_ms).toISOString(),
    revoked_at: null,
  };
  save(layout, record);
  return { token, info: infoOf(record) };
}

/** Oldest first. */
export function listTokens(layout: Layout): TokenInfo[] {
  return loadAll(layout).map(infoOf);
}

/** By id, or by the name of the newest token that has it. */
export function revokeToken(layout: Layout, which: string): TokenInfo {
  const records = loadAll(layout);
  const record = records.find(({ id }) => id === which) ?? records.findLast(({ name }) => name === which);
  if (!record) throw invalid('No token has that id or name. See them with: cloop hub token list');
  const revoked = { ...record, revoked_at: record.revoked_at ?? new Date().toISOString() };
  save(layout, revoked);
  return infoOf(revoked);
}

/** Read from disk each time, so that revoking holds at once. Null for a token that was not made here. */
export function findToken(layout: Layout, token: string): TokenInfo | null {
  const id = TOKEN.exec(token)?.[1];
  const record = id ? load(layout, id) : null;
  return record && matches(token, record.hash) ? infoOf(record) : null;
}

function infoOf({ id, name, scope, created_at, expires_at, revoked_at }: TokenRecord): TokenInfo {
  const status = revoked_at ? 'revoked' : Date.parse(expires_at) > Date.now() ? 'active' : 'expired';
  return { id, name, scope, status, created_at, expires_at, revoked_at };
}

function folderOf(layout: Layout): string {
  return join(layout.privateDir, 'tokens');
}

function loadAll(layout: Layout): TokenRecord[] {
  return listDir(folderOf(layout))
    .flatMap((file) => FILE.exec(file)?.[1] ?? [])
    .flatMap((id) => load(layout, id) ?? [])
    .sort((a, b) => a.created_at.localeCompare(b.created_at));
}

/** A damaged file counts as an invalid token. */
function load(layout: Layout, id: string): TokenRecord | null {
  const path = join(folderOf(layout), `${id}.json`);
  return parseStored(readText(path) ?? '', recordSchema, TOKEN_FORMAT, path);
}

function save(layout: Layout, record: TokenRecord): void {
  writeWhole(join(folderOf(layout), `${record.id}.json`), toJson(record), { durable: true, mode: 0o600 });
}
