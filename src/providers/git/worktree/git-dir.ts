/**
 * A workspace's own git directory. An ordinary worktree shares the config, hooks, branches and stash of its repository,
 * so `git stash`, `git config` or an install of lefthook there would change the user's. This one reads the user's
 * objects and config, starts with a copy of their refs and hooks, and keeps all that is written to itself.
 */
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { expandHome, isLink, liesIn } from '../../paths.ts';
import { entryAt, readLine } from '../plumbing/disk.ts';
import type { Git } from '../plumbing/git.ts';
import type { Location } from '../plumbing/location.ts';
import type { Head } from '../plumbing/refs.ts';

/** These are slow to fetch again and harmless, so they survive when the git directory is rewritten. */
const KEPT = ['objects', 'modules'];

/** The user's checkout that a workspace is made from. */
export interface Origin extends Pick<Location, 'top' | 'gitDir' | 'commonDir' | 'objectFormat'> {
  git: Git;
}

/** False once a worker has deleted it, or put another in its place. */
export function isOwnGitDir(origin: Origin, top: string): boolean {
  return readLine(join(top, '.git/objects/info/alternates')) === join(origin.commonDir, 'objects');
}

/** Whether anything has moved a ref there since it was written. */
export function hasRefsMoved(top: string): boolean {
  return existsSync(join(top, '.git', 'logs'));
}

/** Rewrites `.git` in `top` from the user's, except for the index. The working files are left alone. */
export async function writeGitDir(origin: Origin, top: string, head: Pick<Head, 'commit' | 'branch'>): Promise<void> {
  const dir = join(top, '.git');
  const [settings, refs] = await Promise.all([readConfig(origin), listRefs(origin)]);
  const isOurs = isOwnGitDir(origin, top) && entryAt(top, '.git')?.isDirectory();
  const outdated = isOurs ? readdirSync(dir).flatMap((name) => (KEPT.includes(name) ? [] : join(dir, name))) : [dir];
  for (const path of outdated) rmSync(path, { recursive: true, force: true });
  const write = (name: string, text: string): void => {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), text);
  };

  for (const folder of ['refs/heads', 'refs/tags', 'objects/pack', 'info'])
    mkdirSync(join(dir, folder), { recursive: true });
  const shared = ['info/exclude', 'info/attributes', 'shallow'].map((name) => [origin.commonDir, name] as const);
  for (const [from, name] of [...shared, [origin.gitDir, 'info/sparse-checkout'] as const])
    if (existsSync(join(from, name))) cpSync(realpathSync(join(from, name)), join(dir, name));
  write('config', configText(origin, settings, copyHooks(origin, top, settings.hooksPath)));

  const plain = refs.filter(({ name, symref }) => !symref && name !== head.branch);
  write('packed-refs', plain.map(({ id, name }) => `${id} ${name}\n`).join(''));
  for (const { name, symref } of refs) if (symref) write(name, `ref: ${symref}\n`);
  if (head.branch && head.commit) write(head.branch, `${head.commit}\n`);
  write('HEAD', head.branch ? `ref: ${head.branch}\n` : `${head.commit}\n`);
  write('objects/info/alternates', `${join(origin.commonDir, 'objects')}\n`);
}

/** Copies the commits that only the workspace has into the user's repository, and returns their tips. */
export async function adoptCommits(origin: Origin, top: string, startCommit: string | null): Promise<string[]> {
  const git = origin.git.movedTo(top, join(top, '.git'));
  const known = ['--not', '--alternate-refs', '--remotes', ...(startCommit ? [startCommit] : [])];
  const rows = (await git.lines(['rev-list', '--ignore-missing', '--parents', '--all', '--reflog', ...known])).map(
    (line) => line.split(' '),
  );
  const parents = new Set(rows.flatMap(([, ...each]) => each));
  const tips = rows.flatMap(([id]) => (id && !parents.has(id) ? id : []));
  if (tips.length > 0) await importCommits(origin, top, tips, startCommit);
  return tips;
}

export async function importCommits(
  origin: Origin,
  top: string,
  tips: readonly string[],
  startCommit: string | null,
): Promise<void> {
  const git = origin.git.movedTo(top, join(top, '.git'));
  const revisions = [...tips, ...(startCommit && isOwnGitDir(origin, top) ? [`^${startCommit}`] : [])];
  const pack = await git.bytes(['pack-objects', '-q', '--revs', '--local', '--stdout'], {
    input: `${revisions.join('\n')}\n`,
  });
  await origin.git.run(['unpack-objects', '-q'], { input: pack });
}

async function listRefs({ git }: Origin): Promise<{ id: string; name: string; symref: string }[]> {
  const kinds = ['refs/heads', 'refs/tags', 'refs/remotes', 'refs/notes', 'refs/replace'];
  const lines = await git.lines(['for-each-ref', '--format=%(objectname) %(refname) %(symref)', ...kinds]);
  return lines.map((line) => {
    const [id = '', name = '', symref = ''] = line.split(' ');
    return { id, name, symref };
  });
}

interface UsersConfig {
  hooksPath: string | null;
  /** Files that `includeIf` brings in for the user's checkout, such as the identity for their work. */
  conditional: string[];
}

async function readConfig({ git, top }: Origin): Promise<UsersConfig> {
  const records = await git.records(['config', '-z', '--list', '--show-origin']);
  const config: UsersConfig = { hooksPath: null, conditional: [] };
  let includer: string | null = null;
  for (let index = 0; index < records.length; index += 2) {
    const file = records[index]?.match(/^file:(.*)$/s)?.[1];
    const [key = '', value = ''] = records[index + 1]?.split('\n') ?? [];
    // An included file's entries come right after the line that includes it.
    if (file && includer !== null && file !== includer) config.conditional.push(resolve(top, file));
    includer = file && key.startsWith('includeif.') ? file : null;
    if (file && key === 'core.hookspath') config.hooksPath = value;
  }
  return config;
}

function configText(
  { commonDir, gitDir, objectFormat }: Origin,
  { conditional }: UsersConfig,
  hooksPath: string | null,
): string {
  const own = [join(commonDir, 'config'), join(gitDir, 'config.worktree')];
  const included = [...conditional.filter((file) => !own.includes(file)), ...own];
  // The includes go first, so that what `git config` adds to any section overrides them.
  return `${includeSection(included)}[core]
\trepositoryformatversion = ${objectFormat === 'sha1' ? 0 : 1}
\tbare = false
\tlogAllRefUpdates = true
\tfsmonitor =
${hooksPath === null ? '' : `\thooksPath = ${quoted(hooksPath)}\n`}[gc]
\tauto = 0
[maintenance]
\tauto = false
[lfs]
\tstorage = ${quoted(join(commonDir, 'lfs'))}
${objectFormat === 'sha1' ? '' : `[extensions]\n\tobjectFormat = ${objectFormat}\n`}`;
}

/** Gives the workspace the user's hooks, in a form that no installer can write through. Returns its `core.hooksPath`. */
function copyHooks(origin: Origin, top: string, hooksPath: string | null): string | null {
  const own = join(top, '.git', 'hooks');
  mkdirSync(own, { recursive: true });
  const named = hooksPath === null ? join(origin.commonDir, 'hooks') : resolve(origin.top, expandHome(hooksPath));
  if (!statSync(named, { throwIfNoEntry: false })?.isDirectory()) {
    // An install may yet make a folder of hooks among the project's files, as husky does.
    const isAmongFiles = liesIn(origin.top, named) && !liesIn(origin.gitDir, named);
    return hooksPath && (isAmongFiles ? relative(origin.top, named) : own);
  }

  const twinOf = (path: string): string | null => {
    const real = realpathSync(path);
    const twin = join(top, relative(origin.top, real));
    return liesIn(origin.top, real) && !liesIn(origin.commonDir, real) && existsSync(twin) ? twin : null;
  };
  const twin = twinOf(named);
  if (twin) return relative(top, twin) || '.';

  const isUsual = hooksPath === null && !isLink(named);
  for (const name of readdirSync(named).filter((each) => !each.endsWith('.sample') && existsSync(join(named, each)))) {
    const [from, to] = [join(named, name), join(own, name)];
    const linked = isLink(from) && twinOf(from);
    if (linked) symlinkSync(linked, to);
    else if (isUsual && !isLink(from)) cpSync(from, to, { recursive: true, dereference: true });
    // It may look for its helpers beside itself, so it runs where it is.
    else if (statSync(from).isFile())
      writeFileSync(to, `#!/bin/sh\nexec '${from.replaceAll("'", `'\\''`)}' "$@"\n`, { mode: statSync(from).mode });
  }
  return hooksPath && own;
}

/** If a workspace's hook is only a wrapper, the user's hook that it calls. */
export function hookBehind(file: string): string | null {
  const called = /^#!\/bin\/sh\nexec '(.*)' "\$@"\n$/.exec(readFileSync(file, 'utf8'))?.[1];
  return called?.replaceAll(`'\\''`, "'") ?? null;
}

/** Writes a file to stand in for the user's global config. It includes theirs, and takes what `git config --global` sets. */
export function writeGlobalConfig(file: string): void {
  const { GIT_CONFIG_GLOBAL, XDG_CONFIG_HOME } = process.env;
  const usual = [join(XDG_CONFIG_HOME || expandHome('~/.config'), 'git', 'config'), expandHome('~/.gitconfig')];
  writeFileSync(file, includeSection(GIT_CONFIG_GLOBAL ? [resolve(GIT_CONFIG_GLOBAL)] : usual));
}

function includeSection(files: readonly string[]): string {
  return `[include]\n${files.map((file) => `\tpath = ${quoted(file)}\n`).join('')}`;
}

function quoted(value: string): string {
  return JSON.stringify(value);
}
