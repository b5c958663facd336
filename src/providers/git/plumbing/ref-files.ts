/**
 * Reads refs from their files, as gitrepository-layout(5) describes them, which is far cheaper than asking git. Each
 * function answers undefined for anything but the plain case, such as a packed ref or a reftable. Then git has to say.
 */
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { filesUnder, readLine } from './disk.ts';

const OBJECT_ID = /^([0-9a-f]{40}|[0-9a-f]{64})$/;
/** Refs that all worktrees share, with no character that git would read as an expression. */
const PLAIN_NAME = /^refs\/(heads|cloop)(\/\w[\w-]*(\.[\w-]+)*)+$/;

function isObjectId(text: string): boolean {
  return OBJECT_ID.test(text);
}

export function readHeadFile(gitDir: string, commonDir: string): { commit: string; branch: string | null } | undefined {
  const line = readLine(join(gitDir, 'HEAD')) ?? '';
  if (isObjectId(line)) return { commit: line, branch: null };
  const branch = line.replace(/^ref: /, '');
  const commit = readRefFile(commonDir, branch);
  return commit ? { commit, branch } : undefined;
}

export function readRefFile(commonDir: string, name: string): string | undefined {
  const line = PLAIN_NAME.test(name) ? readLine(join(commonDir, name)) : null;
  return line && isObjectId(line) ? line : undefined;
}

/** Where every branch is, in a repository with no stash. */
export function readTipFiles(commonDir: string): Record<string, string> | undefined {
  if (['packed-refs', 'reftable', 'refs/stash'].some((name) => existsSync(join(commonDir, name)))) return undefined;
  const names = filesUnder(join(commonDir, 'refs', 'heads'))
    .filter((name) => !name.endsWith('.lock'))
    .map((name) => `refs/heads/${name}`);
  const tips = names.flatMap((name) => {
    const commit = readRefFile(commonDir, name);
    return commit ? [[name, commit] as const] : [];
  });
  return tips.length === names.length ? Object.fromEntries(tips) : undefined;
}

/** It differs once anyone has moved HEAD, even if they have moved it back. */
export function reflogStamp(gitDir: string): string | undefined {
  const stats = statSync(join(gitDir, 'logs', 'HEAD'), { throwIfNoEntry: false });
  return stats && `${stats.ino} ${stats.size}`;
}
