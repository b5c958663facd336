/**
 * Reads refs from their files, as gitrepository-layout(5) describes them, which is far cheaper than asking git. Each
 * function answers undefined for anything but the plain case, such as a packed ref or a reftable. Then git has to say.
 */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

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
  const line = PLAIN_NAME.test(name) ? readLine(join(commonDir, name)) : undefined;
  return line && isObjectId(line) ? line : undefined;
}

function readLine(file: string): string | undefined {
  try {
    return readFileSync(file, 'utf8').trimEnd();
  } catch {
    return undefined;
  }
}
