/** Copies the user's files into a workspace so that nothing in the copy leads back to them. */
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

/** Each clones where the disk can, which Node's own `cp` does not do on macOS. */
const CP_FLAGS = process.platform === 'darwin' ? [['-Rpc'], ['-Rp']] : [['-a', '--reflink=auto'], ['-a']];

/** Launchers, activation scripts, the hooks of editable installs, `.env` files, and the lists by which an uninstall deletes. */
const HOLDS_PATHS =
  /(^|\/)(\.bin\/[^/]+|\.env(rc|\.[^/]*)?|\.modules\.yaml|\.pnpm-workspace-state[^/]*)$|^(bin\/[^/]+|pyvenv\.cfg)$|site-packages\/([^/]+\.(pth|egg-link)|_[^/]*\.py|[^/]+\/(direct_url\.json|RECORD))$/;
/** How many entries make a folder worth sharing out, and still fit on command lines. */
const SHARED = { from: 50, to: 3000, among: 4 };
const LONGEST_SCRIPT = 1_000_000;
/** Older kernels read no more of a script's first line. */
const LONGEST_SHEBANG = 127;

export interface Copy {
  from: string;
  to: string;
  relocation: Relocation;
  /** The copy is made here, so that it arrives whole. */
  drafts: string;
  /** Called with each of its files before it arrives. */
  onFile?(file: string): void;
}

/** Replaces `to` with a copy of a file or folder. A link into the user's checkout stays a link, into the workspace. */
export async function copyInto(copy: Copy, signal?: AbortSignal): Promise<void> {
  const { from, to, relocation, drafts, onFile } = copy;
  const source = realpathSync(from);
  const twin = lstatSync(from).isSymbolicLink() ? relocation.path(source) : null;
  const isLink = twin !== null && twin !== to;
  if (!isLink && statSync(source).isDirectory()) return copyFolder(source, copy, signal);

  const draft = join(drafts, 'copy');
  mkdirSync(drafts, { recursive: true });
  rmSync(draft, { force: true });
  if (isLink) symlinkSync(relative(dirname(to), twin) || '.', draft);
  else {
    copyFileSync(source, draft, constants.COPYFILE_FICLONE);
    utimesSync(draft, statSync(source).atime, statSync(source).mtime);
    rewrite(draft, relocation);
    onFile?.(draft);
  }
  moveOver(draft, to);
}

/** Rejects with the words of `cp`. */
function copyFolder(source: string, { to, relocation, drafts, onFile }: Copy, signal?: AbortSignal): Promise<void> {
  return withTempDir(drafts, async (dir) => {
    const draft = join(dir, 'copy');
    await clone(source, draft, signal);
    for (const [path, entry] of entriesUnder(draft)) {
      const file = join(draft, path);
      if (entry.isSymbolicLink()) relink(file, join(source, path), join(to, path), relocation);
      // It would point git at one of the user's repositories.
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
  let complaint = '';
  for (const flags of CP_FLAGS) {
    const copies = await Promise.all(
      sharesOf(from, to).map((operands) => execa('cp', [...flags, ...operands], { cancelSignal, reject: false })),
    );
    const { failed = false, stderr = '', shortMessage = '' } = copies.find((copy) => copy.failed) ?? {};
    // A read-only folder could be neither emptied nor removed.
    await execa('find', [to, '-type', 'd', '!', '-perm', '-700', '-exec', 'chmod', 'u+rwx', '{}', ';'], {
      reject: false,
    });
    cancelSignal?.throwIfAborted();
    if (!failed) return;
    complaint = stderr || shortMessage || '';
    await rm(to, { recursive: true, force: true });
  }
  throw new Error(complaint);
}

/** The operands of each `cp` that is to run at once. One alone would leave most of the disk and the cores idle. */
function sharesOf(from: string, to: string): string[][] {
  const paths = readdirSync(from).map((name) => join(from, name));
  if (paths.length < SHARED.from || paths.length > SHARED.to) return [[from, to]];
  mkdirSync(to, { mode: statSync(from).mode | 0o700 });
  const count = Math.min(availableParallelism(), SHARED.among);
  return Array.from({ length: count }, (_, share) => [...paths.filter((_, index) => index % count === share), to]);
}

/** All but folders, by their paths from `dir`. Symlinks are not followed. */
export function* entriesUnder(dir: string, prefix = ''): Generator<[string, Dirent]> {
  for (const entry of readdirSync(dir, { withFileTypes: true })) {
    if (entry.isDirectory()) yield* entriesUnder(join(dir, entry.name), `${prefix}${entry.name}/`);
    else yield [prefix + entry.name, entry];
  }
}

/** Makes the link at `draft`, which is a copy of `original` and will be at `final`, lead to the workspace's own files. */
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

/** Python reads the second line as a string, and `sh` as a command. */
function portableShebang(line: string, python: string): string {
  const fits = line.length <= LONGEST_SHEBANG && !/\s/.test(python);
  return fits ? line : `#!/bin/sh\n'''exec' "${python}" "$0" "$@" #'''\n`;
}
