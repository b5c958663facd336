import { linkSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { processIdentity } from '../../providers/process/identity.ts';
import { codeOf, failed, messageOf } from '../../state/model/common/errors.ts';
import { listDir, readText, writeWhole } from '../../state/store/disk.ts';
import type { Layout } from '../../state/store/layout.ts';
import { parseStored } from '../../state/store/stored.ts';

/*
 * The lock is a series of numbered files, and its holder is the process named in the highest, for as long as that
 * process lives. Taking over means creating the next number, which only one contender can do. So a dead holder's lock
 * is free at once, and a slow but live holder never loses it.
 */

const LOCK_FORMAT = 1;

const holderSchema = z.object({
  format: z.literal(LOCK_FORMAT),
  pid: z.number(),
  identity: z.string(),
  /** Null for a command that holds the lock only for a moment, and serves nobody else. */
  socket: z.string().nullable(),
});
export type Holder = z.infer<typeof holderSchema>;

/** The folder that holds the `lock` directory. */
type Locked = Pick<Layout, 'privateDir'>;

export interface Lock {
  release(): void;
}

export function lockHolder(layout: Locked): Holder | null {
  return holderOf(layout, generations(layout).at(-1) ?? 0);
}

/** Null if someone else holds it. */
export function tryLock(layout: Locked, socket: string | null): Lock | null {
  const last = generations(layout).at(-1) ?? 0;
  if (holderOf(layout, last)) return null;
  const own = last + 1;
  const holder: Holder = {
    format: LOCK_FORMAT,
    pid: process.pid,
    identity: processIdentity(process.pid) ?? '',
    socket,
  };
  if (!createWhole(fileOf(layout, own), JSON.stringify(holder))) return null;

  // Check again: a contender that stalled may have created a generation that was already cleared away.
  const all = generations(layout);
  const won = all.at(-1) === own;
  for (const generation of won ? all.slice(0, -1) : [own]) rmSync(fileOf(layout, generation), { force: true });
  // The file is emptied and kept, so that generation numbers only go up.
  return won ? { release: () => writeWhole(fileOf(layout, own), '', { durable: false }) } : null;
}

/** Like `tryLock`, but waits briefly for a host that is leaving. */
export async function lockSoon(layout: Locked): Promise<Lock | null> {
  const deadline = Date.now() + 2000;
  for (;;) {
    const lock = tryLock(layout, null);
    if (lock || Date.now() > deadline) return lock;
    await sleep(20);
  }
}

function fileOf(layout: Locked, generation: number): string {
  return join(layout.privateDir, 'lock', String(generation));
}

function generations(layout: Locked): number[] {
  const numbers = listDir(join(layout.privateDir, 'lock')).filter((name) => /^\d+$/.test(name));
  return numbers.map(Number).sort((a, b) => a - b);
}

function holderOf(layout: Locked, generation: number): Holder | null {
  const path = fileOf(layout, generation);
  const holder = parseStored(readText(path) ?? '', holderSchema, LOCK_FORMAT, path);
  return holder && processIdentity(holder.pid) === holder.identity ? holder : null;
}

/**
 * Creates the file with a hard link, which appears with all of its content or not at all, and never replaces a file.
 */
function createWhole(path: string, text: string): boolean {
  const draft = `${path}.${process.pid}`;
  try {
    mkdirSync(join(path, '..'), { recursive: true, mode: 0o700 });
    writeFileSync(draft, text);
    linkSync(draft, path);
    rmSync(draft);
    return true;
  } catch (error) {
    if (codeOf(error) !== 'EEXIST')
      throw failed(`Cannot take the project's lock: ${messageOf(error)}. Set CLOOP_HOME to a folder you may write in.`);
    rmSync(draft, { force: true });
    return false;
  }
}
