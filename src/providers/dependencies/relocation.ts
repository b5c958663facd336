/** Rewrites paths in the user's checkout or virtualenv to the matching paths of a workspace. */
import { existsSync, realpathSync } from 'node:fs';
import { isAbsolute, relative, resolve } from 'node:path';
import { liesIn } from '../paths.ts';

export type Move = readonly [from: string, to: string];

export class Relocation {
  private readonly moves: ReadonlyMap<string, string>;
  private readonly mentions: RegExp;

  /** Where folders are nested, the innermost one's move wins. */
  constructor(moves: readonly Move[]) {
    const named = moves.flatMap(([from, to]) => namesOf(from).map((name): Move => [name, to]));
    this.moves = new Map(named.toSorted(([a], [b]) => b.length - a.length));
    const folders = [...this.moves.keys()].map((from) => from.replace(/[.*+?^${}()|[\]\\]/g, '\\$&'));
    this.mentions = new RegExp(`(?<![\\w.-]|:/)(${folders.join('|')})(?![\\w.-])`, 'g');
  }

  /** The rewritten path, or null if it is in none of the moved folders, even after resolving symlinks. */
  path(path: string): string | null {
    if (!isAbsolute(path)) return null;
    return this.literal(path) ?? (existsSync(path) ? this.literal(realpathSync(path)) : null);
  }

  text(text: string): string {
    return text.replace(this.mentions, (from, _, at: number) =>
      isPath(from, text, at) ? (this.moves.get(from) ?? from) : from,
    );
  }

  private literal(path: string): string | null {
    const [from, to] = [...this.moves].find(([folder]) => liesIn(folder, path)) ?? [];
    return from === undefined ? null : to + path.slice(from.length);
  }
}

/**
 * Whether a match in `text` is a file path. A top-level folder such as `/app` could be part of a URL, so it counts only
 * if it is alone on its line or is followed by an entry that exists.
 */
function isPath(folder: string, text: string, at: number): boolean {
  if (folder.lastIndexOf('/') > 0) return true;
  const rest = /^(?:\/[\w.@-]+|$)/m.exec(text.slice(at + folder.length, at + folder.length + 256));
  if (rest?.index !== 0) return false;
  return rest[0] === '' ? /^\n?$/.test(text.charAt(at - 1)) : existsSync(folder + rest[0]);
}

/**
 * Every spelling of a folder's path. If the user reaches it through a symlink, their tools have written that spelling.
 */
function namesOf(folder: string): string[] {
  const real = (path: string): string => (existsSync(path) ? realpathSync(path) : path);
  const { PWD = '/' } = process.env;
  const asTyped = resolve(PWD, relative(real(PWD), folder));
  return [...new Set([folder, real(folder), real(asTyped) === real(folder) ? asTyped : folder])];
}
