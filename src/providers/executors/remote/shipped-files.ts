/**
 * Syncs the workspace with a copy in the box, as git objects. Only commits go into the node's cache, so that the next
 * box on that node is sent just what is new. Uncommitted and ignored files are deleted with the box. Packages are never
 * copied: they are installed in the box, and the host gets an empty placeholder folder.
 */

import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { entryAt, foldersOf } from '../../git/plumbing/disk.ts';
import { Git } from '../../git/plumbing/git.ts';
import { quote } from '../../process/shell.ts';
import { type Entry, entriesIn, packEntries, unpackEntries } from './archive.ts';
import type { Channel } from './channel.ts';
import type { BoxFiles, HostWorkspace } from './files.ts';
import { gitDirStamp, writeBoxGitDir } from './git-dir.ts';
import snapshot from './scripts/snapshot.sh?raw';

/** Git attributes that keep files byte for byte, whatever the project's own say. */
const RAW_ATTRIBUTES = '* -text -filter -ident -working-tree-encoding\n';
const TRACKED_AMONG_PACKAGES = ['node_modules', 'venv', '.venv'].map((name) => `:(glob)**/${name}/**`);
const OBJECT_ID = /^([0-9a-f]{40}|[0-9a-f]{64})$/;
const PACK = ['pack-objects', '-q', '--revs', '--stdout', '--missing=allow-any'];
const IN_WORK = `export GIT_DIR="$PWD/shipped" GIT_WORK_TREE="$PWD/work" GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1\n`;

export class ShippedFiles implements BoxFiles {
  readonly mounts = [];
  readonly tools = ['git', 'tar', 'find'];
  readonly #git: Git;
  readonly #lent: string;
  #channel: Channel | null = null;
  /** Pairs of a host path and the matching box path. */
  #paths: [string, string][] = [];
  #cache = '';
  /** The trees that the node's cache has. `#boxTree` is the last known tree of the box's files. */
  #cached: string[] = [];
  #boxTree: string | null = null;
  #sentGitDir = '';
  #packages: string[] = [];

  constructor(
    private readonly home: HostWorkspace,
    private readonly cacheWord: string,
  ) {
    this.#git = Git.at(home.top, join(home.scratch, 'shipped'));
    this.#lent = join(home.scratch, 'lent');
  }

  async open(channel: Channel): Promise<void> {
    const { top, scratch, objects, objectFormat } = this.home;
    const init = ['init', '-q', '--bare', '--template=', `--object-format=${objectFormat}`];
    const dir = join(scratch, 'shipped');
    mkdirSync(join(dir, 'info'), { recursive: true });
    await new Git(dir).run(init);
    writeFileSync(join(dir, 'objects/info/alternates'), `${objects}\n${join(top, '.git/objects')}\n`);
    writeFileSync(join(dir, 'info/attributes'), RAW_ATTRIBUTES);

    const printed = await channel.run(`
      mkdir -p ${this.cacheWord} work shipped/info; cache=$(cd ${this.cacheWord} && pwd -P); chmod 700 "$cache"
      [ -e "$cache/git" ] || { git ${init.join(' ')} "$cache/$$"; [ -e "$cache/git" ] || mv "$cache/$$" "$cache/git"; rm -rf "$cache/$$"; }
      git ${init.join(' ')} shipped
      echo "$cache/git/objects" > shipped/objects/info/alternates; printf %s ${quote(RAW_ATTRIBUTES)} > shipped/info/attributes
      pwd -P; echo "$cache/git"; git --git-dir="$cache/git" for-each-ref --format='%(objectname)'`);
    const [box = '', cache = '', ...trees] = printed.toString().trim().split('\n');
    const input = `${trees.filter((tree) => OBJECT_ID.test(tree)).join('\n')}\n`;
    const known = await this.#git.lines(['cat-file', '--batch-check=%(objectname) %(objecttype)'], { input });
    this.#cached = known.flatMap((line) => (line.endsWith(' tree') ? line.split(' ', 1) : []));
    this.#paths = [
      [top, `${box}/work`],
      [this.#lent, `${box}/lent`],
    ];
    this.#cache = cache;
    this.#channel = channel;
  }

  async send(): Promise<void> {
    const entries = entriesIn(this.#lent, 'lent');
    const steps = ['tar -x'];
    if (this.#sentGitDir !== gitDirStamp(this.home)) {
      this.#sentGitDir = gitDirStamp(this.home);
      steps.push(...(await this.#addGitDir(entries)));
    }
    const tree = await this.#snapshot();
    if (tree !== this.#boxTree) {
      const known = [this.#boxTree ?? [], this.#cached.slice(-1)].flat();
      entries.push({ name: 'in/work.pack', bytes: await this.#pack([tree], known) });
      steps.push(
        `(${IN_WORK} git index-pack --stdin < in/work.pack > /dev/null; cd work; git read-tree -u --reset ${tree})`,
      );
      this.#boxTree = tree;
    }
    const discarded = this.#packages.filter((path) => !entryAt(this.home.top, path));
    const lent = existsSync(this.#lent) ? readdirSync(this.#lent) : [];
    steps.push(
      `rm -rf in ${discarded.map((path) => quote(`work/${path}`)).join(' ')}`,
      `for folder in lent/*; do case ${quote(` ${lent.join(' ')} `)} in *" \${folder#lent/} "*) ;; *) rm -rf "$folder" ;; esac; done`,
      `mkdir -p lent ${foldersIn(this.#lent)
        .map((name) => quote(`lent/${name}`))
        .join(' ')}; : > sent`,
    );
    const translated = entries.map((entry) =>
      entry.name.endsWith('.pack') ? entry : withText(entry, (text) => this.toBox(text)),
    );
    await this.#channel?.run(steps.join('\n'), await packEntries(translated));
  }

  async fetch({ isLast }: { isLast: boolean }): Promise<void> {
    const reply = await this.#channel?.run(`${snapshot}${IN_WORK}
      rm -rf out; mkdir -p out work; cd work
      tree=$(snapshot < /dev/null); echo $tree > ../out/tree
      [ $tree = ${this.#boxTree} ] || printf '%s\\n' $tree ^${this.#boxTree} | git ${PACK.join(' ')} > ../out/pack
      ${isLast ? LIST_PACKAGES : ''}
      cd ..; tar -c out ${isLast ? 'lent' : ''}`);
    const entries = reply ? await unpackEntries(reply) : [];
    const out = (name: string): Buffer | undefined => entries.find((entry) => entry.name === `out/${name}`)?.bytes;
    const [tree, pack] = [out('tree')?.toString().trim() ?? '', out('pack')];
    if (pack && OBJECT_ID.test(tree)) {
      await this.#git.run(['index-pack', '--stdin'], { input: pack });
      await this.#git.run(['read-tree', '-u', '--reset', tree]);
      this.#boxTree = tree;
    }
    if (!isLast) return;
    this.#makePlaceholders(out('packages')?.toString().split('\n').filter(Boolean) ?? []);
    for (const entry of entries.filter(({ name }) => name.startsWith('lent/'))) {
      const name = entry.name.slice('lent/'.length);
      if (!entryAt(this.#lent, name.split('/')[0] ?? '')?.isDirectory()) continue;
      mkdirSync(dirname(join(this.#lent, name)), { recursive: true });
      writeFileSync(join(this.#lent, name), withText(entry, (text) => this.toHost(text)).bytes);
    }
  }

  toBox(text: string): string {
    return this.#paths.reduce((rest, [here, there]) => rest.replaceAll(here, () => there), text);
  }

  toHost(text: string): string {
    return this.#paths.reduce((rest, [here, there]) => rest.replaceAll(there, () => here), text);
  }

  /** Adds a shallow git directory, with only HEAD's commit, to `entries`. Returns the commands that install it. */
  async #addGitDir(entries: Entry[]): Promise<string[]> {
    const dir = join(this.home.scratch, 'git');
    rmSync(dir, { recursive: true, force: true });
    const head = await writeBoxGitDir(this.home, dir, `${this.#cache}/objects`);
    if (head) writeFileSync(join(dir, 'shallow'), `${head}\n`);
    entries.push(...entriesIn(dir, 'in/git'));
    const steps = ['rm -rf work/.git; mv in/git work/.git; mkdir -p work/.git/refs work/.git/hooks'];
    if (!head) return steps;

    const tree = await this.#git.run(['rev-parse', `${head}^{tree}`]);
    entries.push({ name: 'in/base.pack', bytes: await this.#pack([`--shallow ${head}`, head], this.#cached) });
    this.#cached = [...this.#cached.filter((each) => each !== tree), tree];
    const inCache = `git --git-dir=${quote(this.#cache)}`;
    // Ignore a failure of `update-ref`: another box may be creating the same ref.
    return [
      ...steps,
      `${inCache} index-pack --stdin < in/base.pack > /dev/null; ${inCache} update-ref refs/trees/${tree} ${tree} || :`,
    ];
  }

  #pack(wanted: readonly string[], known: readonly string[]): Promise<Buffer> {
    return this.#git.bytes(PACK, { input: `${[...wanted, ...known.map((tree) => `^${tree}`)].join('\n')}\n` });
  }

  async #snapshot(): Promise<string> {
    const { top } = this.home;
    const env = { GIT_LITERAL_PATHSPECS: undefined };
    const input = await Git.at(top, join(top, '.git')).bytes(['ls-files', '-z', '--', ...TRACKED_AMONG_PACKAGES], {
      env,
    });
    return this.#git.run([], {
      script: `set -e\n${snapshot}snapshot`,
      input,
      env: { GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' },
    });
  }

  /**
   * Creates a placeholder for each package folder in the box. A line starts with `+` if the last program wrote to the
   * folder, and then a marker file is touched so that the host notices too.
   */
  #makePlaceholders(lines: readonly string[]): void {
    const { top } = this.home;
    const isInside = (path: string): boolean =>
      !`/${path}/`.includes('/../') &&
      [...foldersOf(path), path].every((part) => entryAt(top, part)?.isDirectory() !== false);
    const folders = lines
      .map((line) => ({ path: line.slice('+./'.length), isWritten: line.startsWith('+') }))
      .filter(({ path }) => isInside(path));
    for (const { path, isWritten } of folders) {
      mkdirSync(join(top, path), { recursive: true });
      const mark = join(top, path, path.endsWith('node_modules') ? 'installed' : 'pyvenv.cfg');
      if (isWritten) writeFileSync(mark, '');
    }
    this.#packages = folders.map(({ path }) => path);
  }
}

/**
 * Lists the box's package folders for `#makePlaceholders`. Hidden entries in `node_modules` are caches, and are
 * skipped.
 */
const LIST_PACKAGES = `find . -name .git -prune -o -type d \\( -name node_modules -o -name .venv -o -name venv \\) -prune -print |
  while read -r folder; do
    written=$(find "$folder" -path '*/node_modules/.*' ! -path '*/node_modules/.bin*' ! -path '*/node_modules/.pnpm*' -prune \\
      -o ! -type d ! -name '*.pyc' -cnewer ../sent -print | head -n 1)
    if [ -n "$written" ]; then echo "+$folder"; else echo "=$folder"; fi
  done > ../out/packages`;

function withText(entry: Entry, change: (text: string) => string): Entry {
  const text = entry.bytes.toString();
  return /[\0\uFFFD]/.test(text) ? entry : { ...entry, bytes: Buffer.from(change(text)) };
}

function foldersIn(dir: string, prefix = ''): string[] {
  const entries = existsSync(dir) ? readdirSync(dir, { withFileTypes: true }) : [];
  return entries.flatMap((entry) =>
    entry.isDirectory() ? [prefix + entry.name, ...foldersIn(join(dir, entry.name), `${prefix}${entry.name}/`)] : [],
  );
}
