/** Copies the user's files into a workspace, rewriting the links and paths that point back at their checkout. */
import {
  chmodSync,
  constants,
  copyFileSync,
  type Dirent,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { rm } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import { execa } from 'execa';
import { moveOver, withTempDir } from '../git/plumbing/disk.ts';
import type { Relocation } from './relocation.ts';

/** Flags for `cp`, tried in order. The first makes copy-on-write clones, which Node's own `cp` cannot do on macOS. */
const CP_FLAGS = process.platform === 'darwin' ? [['-Rpc'], ['-Rp']] : [['-a', '--reflink=auto'], ['-a']];

/**
 * Files that hold absolute paths: launchers, activation scripts, editable-install hooks, `.env` files and uninstall
 * lists.
 */
const HOLDS_PATHS =
  /(^|\/)(\.bin\/[^/]+|\.env(rc|\.[^/]*)?|\.modules\.yaml|\.pnpm-workspace-state[^/]*)$|^(bin\/[^/]+|pyvenv\.cfg)$|site-packages\/([^/]+\.(pth|egg-link)|_[^/]*\.py|[^/]+\/(direct_url\.json|RECORD))$/;
/** A folder is copied by several `cp` processes if it has enough entries to gain, and few enough for a command line. */
const PARALLEL_COPY = { from: 50, to: 3000, among: 4 };
const LONGEST_SCRIPT = 1_000_000;
/** Older kernels read no more of a script's first line. */
const LONGEST_SHEBANG = 127;

export interface Copy {
  from: string;
  to: string;
  relocation: Relocation;
  /** A scratch folder. The copy is made there and then renamed into place, so that it is never seen half done. */
  drafts: string;
  /** Called with each copied file before the copy is moved into place. */
  onFile?(file: string): void;
}

/** Replaces `to` with a copy of a file or folder. A symlink into the user's checkout becomes one into the workspace. */
export async function copyInto(copy: Copy, signal?: AbortSignal): Promise<void> {
  const { from, to, relocation, drafts, onFile } = copy;
  const source = realpathSync(from);
  const target = lstatSync(from).isSymbolicLink() ? relocation.path(source) : null;
  const isLink = target !== null && target !== to;
  if (!isLink && statSync(source).isDirectory()) return copyFolder(source, copy, signal);

  const draft = join(drafts, 'copy');
  mkdirSync(drafts, { recursive: true });
  rmSync(draft, { force: true });
  if (isLink) symlinkSync(relative(dirname(to), target) || '.', draft);
  else {
    copyFileSync(source, draft, constants.COPYFILE_FICLONE);
    utimesSync(draft, statSync(source).atime, statSync(source).mtime);
    rewrite(draft, relocation);
    onFile?.(draft);
  }
  moveOver(draft, to);
}

/** Rejects with the error output of `cp`. */
function copyFolder(source: string, { to, relocation, drafts, onFile }: Copy, signal?: AbortSignal): Promise<void> {
  return withTempDir(drafts, async (dir) => {
    const draft = join(dir, 'copy');
    await clone(source, draft, signal);
    for (const [path, entry] of entriesUnder(draft)) {
      const file = join(draft, path);
      if (entry.isSymbolicLink()) relink(file, join(source, path), join(to, path), relocation);
      // A `.git` file would point git at one of the user's repositories.
      else if (entry.isFile() && /(^|\/)\.git$/.test(path)) rmSync(file);
      else if (entry.isFile()) {
        if (HOLDS_PATHS.test(path)) rewrite(file, relocation);
        onFile?.(file);
      }
    }
    await rm(to, { recursive: true, force: true });
    mkdirSync(dirname(to), { recursive: true });
    renameSync(draft, to);
  });
}

async function clone(from: string, to: string, cancelSignal?: AbortSignal): Promise<void> {
  let errorOutput = '';
  for (const flags of CP_FLAGS) {
    const copies = await Promise.all(
      splitOperands(from, to).map((operands) => execa('cp', [...flags, ...operands], { cancelSignal, reject: false })),
    );
    const { failed = false, stderr = '', shortMessage = '' } = copies.find((copy) => copy.failed) ?? {};
    // Make the copied folders writable, or they could not be removed later.
    await execa('find', [to, '-type', 'd', '!', '-perm', '-700', '-exec', 'chmod', 'u+rwx', '{}', ';'], {
      reject: false,
    });
    cancelSignal?.throwIfAborted();
    if (!failed) return;
    errorOutput = stderr || shortMessage || '';
    await rm(to, { recursive: true, force: true });
  }
  throw new Error(errorOutput);
}

/**
 * Splits a copy into the operands of several concurrent `cp` processes. One alone leaves the disk and cores mostly
 * idle.
 */
function splitOperands(from: string, to: string): string[][] {
  const paths = readdirSync(from).map((name) => join(from, name));
  if (paths.length < PARALLEL_COPY.from || paths.length > PARALLEL_COPY.to) return [[from, to]];
  mkdirSync(to, { mode: statSync(from).mode | 0o700 });
  const count = Math.min(availableParallelism(), PARALLEL_COPY.among);
  return Array.from({ length: count }, (_, share) => [...paths.filter((_, index) => index % count === share), to]);
}

/** Yields everything but folders, with its path relative to `dir`. Symlinks are not followed. */
export function* entriesUnder(dir: string, prefix = ''): Generator<[string, Dirent]> {
  for (const entry of readdirSync(dir, { withFileTypes: true })) {
    if (entry.isDirectory()) yield* entriesUnder(join(dir, entry.name), `${prefix}${entry.name}/`);
    else yield [prefix + entry.name, entry];
  }
}

/**
 * Points a copied symlink at the workspace's own files. It was copied from `original` to `draft`, and will end up at
 * `final`.
 */
function relink(draft: string, original: string, final: string, relocation: Relocation): void {
  const text = readlinkSync(draft);
  const destination = resolve(dirname(original), text);
  const moved = relocation.path(destination);
  if (resolve(dirname(final), text) === (moved ?? destination)) return;
  rmSync(draft);
  symlinkSync(moved ? relative(dirname(final), moved) || '.' : destination, draft);
}

function rewrite(file: string, relocation: Relocation): void {
  const { size, mode } = statSync(file);
  const text = size > LONGEST_SCRIPT ? '' : readFileSync(file, 'utf8');
  const moved = /[\0\uFFFD]/.test(text) ? text : relocation.text(text);
  if (moved === text) return;
  rmSync(file);
  writeFileSync(file, moved.replace(/^#!(\/.*\/bin\/python[\d.]*)\n/, portableShebang));
  chmodSync(file, mode);
}

/**
 * Replaces a shebang that is too long or has spaces with two lines that are a command to `sh` and a string to Python.
 */
function portableShebang(line: string, python: string): string {
  const fits = line.length <= LONGEST_SHEBANG && !/\s/.test(python);
  return fits ? line : `#!/bin/sh\n'''exec' "${python}" "$0" "$@" #'''\n`;
}
