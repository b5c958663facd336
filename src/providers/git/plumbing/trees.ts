import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { failed } from '../../../state/model/common/errors.ts';
import { Cache } from './cache.ts';
import { withTempDir } from './disk.ts';
import { type Git, nulTerminated, pathspecFor } from './git.ts';

export interface Entry {
  mode: string;
  id: string;
}

/** What a path is to hold. Null removes it. Here, as everywhere below the ports, paths start at the repository's top. */
export interface Edit {
  path: string;
  to: Entry | null;
}

export interface Delta extends Edit {
  from: Entry | null;
}

export const SUBMODULE_MODE = '160000';
const FOLDER_MODE = '040000';

/** Without the flag, a partial clone would fetch every file that it has left out. */
export const WRITE_TREE = ['write-tree', '--missing-ok'];

export function sameEntry(a: Entry | null, b: Entry | null): boolean {
  return a?.id === b?.id && a?.mode === b?.mode;
}

export function isRegular(entry: Entry): boolean {
  return entry.mode.startsWith('100');
}

export function pathsOf(edits: readonly Edit[]): string[] {
  return edits.map(({ path }) => path);
}

/** Reads the `--raw -z` output of git's diff commands. */
export function parseDeltas(records: readonly string[]): Delta[] {
  const entry = (mode = '', id = ''): Entry | null => (Number(mode) === 0 ? null : { mode, id });
  const deltas: Delta[] = [];
  for (let index = 0; index < records.length; index += 2) {
    const [fromMode, toMode, fromId, toId] = (records[index] ?? '').slice(1).split(' ');
    deltas.push({ path: records[index + 1] ?? '', from: entry(fromMode, fromId), to: entry(toMode, toId) });
  }
  return deltas;
}

function parseListed(record: string): [string, Entry] {
  const tab = record.indexOf('\t');
  const [mode = '', , id = ''] = record.slice(0, tab).split(' ');
  return [record.slice(tab + 1), { mode, id }];
}

/** Reads and writes git's objects. It touches no file of a checkout, no lasting index and no ref. */
export class Trees {
  readonly empty: string;
  private readonly deltas = new Cache<readonly Delta[]>(100);
  private readonly folders = new Cache<ReadonlyMap<string, Entry>>(100);
  private readonly listings = new Cache<ReadonlyMap<string, Entry>>(4);

  constructor(
    readonly git: Git,
    readonly tempDir: string,
    objectFormat: string,
  ) {
    this.empty = createHash(objectFormat).update('tree 0\0').digest('hex');
  }

  async diff(from: string, to: string): Promise<readonly Delta[]> {
    if (from === to) return [];
    const args = ['diff-tree', '-r', '-z', '--raw', '--no-renames', '--no-abbrev', '--ignore-submodules=none'];
    // Both directions are often needed, and one can be derived from the other.
    const [first, second] = from < to ? [from, to] : [to, from];
    const deltas = await this.deltas.get(`${first} ${second}`, async () =>
      parseDeltas(await this.git.withoutIndex().records([...args, first, second])),
    );
    return first === from ? deltas : deltas.map((delta) => ({ path: delta.path, from: delta.to, to: delta.from }));
  }

  async patch(from: string, to: string): Promise<string> {
    if (from === to) return '';
    const plain = ['--no-color', '--no-ext-diff', '--no-textconv', '--src-prefix=a/', '--dst-prefix=b/'];
    return (await this.git.bytes(['diff-tree', '-r', '-p', '-M', ...plain, from, to])).toString();
  }

  async differingPaths(from: string, to: string): Promise<Set<string>> {
    return new Set(pathsOf(await this.diff(from, to)));
  }

  /** How many lines differ, by path. A binary file counts as none. */
  async distances(from: string, to: string): Promise<Map<string, number>> {
    const records = await this.git.records([
      'diff-tree',
      '-r',
      '-z',
      '--numstat',
      '--no-renames',
      '--minimal',
      from,
      to,
    ]);
    return new Map(
      records.map((record) => {
        const [added, removed, ...path] = record.split('\t');
        return [path.join('\t'), Number(added) + Number(removed) || 0];
      }),
    );
  }

  /** With `within`, it may leave out the files that are not at or under those paths. */
  entries(tree: string, within?: ReadonlySet<string>): Promise<ReadonlyMap<string, Entry>> {
    const args = ['ls-tree', '-r', '-z', '--full-tree', tree, ...(within ? pathspecFor(within) : [])];
    return this.listings.get(args.join('\0'), async () => {
      const records = await this.git.records(args);
      return new Map(records.map(parseListed));
    });
  }

  /** It lists only the file's own folder. Null for a folder. */
  async entry(tree: string, path: string): Promise<Entry | null> {
    const folder = path.includes('/') ? [path.slice(0, path.lastIndexOf('/') + 1)] : [];
    const entries = await this.folders.get(`${tree} ${folder}`, async () => {
      const records = await this.git.records(['ls-tree', '-z', '--full-tree', tree, '--', ...folder]);
      return new Map(records.map(parseListed));
    });
    const entry = entries.get(path);
    return entry && entry.mode !== FOLDER_MODE ? entry : null;
  }

  /** A file that is put where a folder was, or the other way round, replaces it. */
  async edit(tree: string, edits: readonly Edit[]): Promise<string> {
    if (edits.length === 0) return tree;
    return withTempDir(this.tempDir, async (dir) => {
      const git = this.git.onIndex(join(dir, 'index'));
      await git.run(['read-tree', tree]);
      await git.run(['update-index', '-z', '--index-info'], { input: this.indexInfo(edits) });
      return git.run(WRITE_TREE);
    });
  }

  /** `tree`, with the chosen paths as they are in `source`. */
  async take(tree: string, source: string, chosen: (delta: Delta) => boolean): Promise<string> {
    const deltas = await this.diff(tree, source);
    const taken = deltas.filter(chosen);
    return taken.length === deltas.length ? source : this.edit(tree, taken);
  }

  /** The input of `git update-index -z --index-info`. */
  indexInfo(edits: readonly Edit[]): string {
    const absent = { mode: '0', id: '0'.repeat(this.empty.length) };
    return nulTerminated(edits.map(({ path, to }) => `${(to ?? absent).mode} ${(to ?? absent).id}\t${path}`));
  }

  async readBlob(id: string): Promise<Buffer> {
    const { code, stdout } = await this.git.attempt(['cat-file', 'blob', id]);
    if (code !== 0) throw failed(`The git object ${id} is missing or damaged. Check the repository with: git fsck`);
    return stdout;
  }

  writeBlob(content: string | Uint8Array): Promise<string> {
    return this.git.run(['hash-object', '-w', '--no-filters', '--stdin'], { input: content });
  }
}
