import pLimit from 'p-limit';
import type { Change } from '../../../state/model/proof/change.ts';
import { Cache } from './cache.ts';
import { type Git, type GitOptions, identityEnv } from './git.ts';
import type { Trees } from './trees.ts';

export interface Tip {
  commit: string;
  tree: string;
}

export interface Head {
  /** Null before the first commit, when `tree` is the empty tree. */
  commit: string | null;
  tree: string;
  /** The full name of the branch. Null when detached. */
  branch: string | null;
}

export interface FoundRef extends Tip {
  /** The folder in which it is checked out, if any. */
  checkout: string | null;
}

/** Null is an absent ref. With no `from`, it moves from wherever it is. */
export interface RefMove {
  ref: string;
  from?: string | null;
  to: string | null;
}

export const CLOOP_IDENTITY = {
  AUTHOR: identityEnv('AUTHOR', 'cloop', 'cloop@cloop.invalid'),
  COMMITTER: identityEnv('COMMITTER', 'cloop', 'cloop@cloop.invalid'),
};

const KNOWN_COMMITS = 100;

/** Keeps what had to be overwritten in the user's files or index. */
export const DISPLACED_REF = 'refs/cloop/displaced';

/** A short name such as `task-3` stands for `refs/cloop/task-3`. */
export function privateRef(ref: string): string {
  return ref.startsWith('refs/') ? ref : `refs/cloop/${ref}`;
}

export function branchRef(name: string): string {
  return `refs/heads/${name}`;
}

export function branchName(ref: string): string {
  return ref.replace(/^refs\/heads\//, '');
}

/** Reads refs and history, and saves trees under private refs. */
export class Refs {
  private readonly queue = pLimit(1);
  private readonly ancestry = new Cache<boolean>(100);
  private readonly commitTrees = new Map<string, string>();
  private readonly saved = new Map<string, Tip & { base: string }>();

  constructor(
    private readonly git: Git,
    private readonly trees: Trees,
  ) {}

  async head(git: Git = this.git): Promise<Head> {
    const answer = await git.ask(['rev-parse', 'HEAD', 'HEAD^{tree}', '--symbolic-full-name', 'HEAD', '--']);
    const [commit, tree, name] = answer?.split('\n') ?? [];
    if (commit && tree) return { ...this.noteTree({ commit, tree }), branch: name?.startsWith('refs/') ? name : null };
    return { commit: null, tree: this.trees.empty, branch: await git.run(['symbolic-ref', 'HEAD']) };
  }

  /** Null if there is no such commit. */
  async tip(revision: string): Promise<Tip | null> {
    const known = this.commitTrees.get(revision);
    if (known) return { commit: revision, tree: known };
    const answer = await this.git.ask(['rev-parse', `${revision}^{commit}`, `${revision}^{tree}`, '--']);
    const [commit, tree] = answer?.split('\n') ?? [];
    return commit && tree && !commit.startsWith('-') ? this.noteTree({ commit, tree }) : null;
  }

  /** A commit's tree never changes, so git need not be asked for it again. */
  noteTree({ commit, tree }: Tip): Tip {
    if (this.commitTrees.size >= KNOWN_COMMITS) this.commitTrees.clear();
    this.commitTrees.set(commit, tree);
    return { commit, tree };
  }

  /** The empty tree if there is no such commit, as before a first one. */
  async treeOf(revision: string | null): Promise<string> {
    return (revision === null ? null : await this.tip(revision))?.tree ?? this.trees.empty;
  }

  /** The newest commit in the history of any of `tips` whose message has this line. */
  async findLine(line: string, tips: readonly (string | null)[]): Promise<string | null> {
    const revisions = tips.filter((tip) => tip !== null);
    if (revisions.length === 0) return null;
    const pattern = `^${line.trim().replace(/[.*+?^$()[\]{}|\\]/g, '\\$&')}$`;
    return (
      (await this.git.run(['rev-list', '-1', '--extended-regexp', `--grep=${pattern}`, ...revisions, '--'])) || null
    );
  }

  /** The folder in which a branch is checked out, if any. */
  async checkoutOf(ref: string): Promise<string | null> {
    return (await this.git.run(['for-each-ref', '--format=%(worktreepath)', ref])) || null;
  }

  /** Whether `commit` is `descendant` or in its history. Both are ids. */
  async isAncestor(commit: string, descendant: string | null): Promise<boolean> {
    if (descendant === null || commit === descendant) return commit === descendant;
    const args = ['merge-base', '--is-ancestor', commit, descendant];
    return this.ancestry.get(`${commit} ${descendant}`, async () => (await this.git.ask(args)) !== null);
  }

  /** Compare and swap, where null is an absent ref. False if the ref was not at `from`; any other failure throws. */
  move(ref: string, from: string | null, to: string | null, reason: string, git = this.git): Promise<boolean> {
    return this.moveAll([{ ref, from, to }], reason, git);
  }

  /** The same for several refs, which all move or all stay. */
  async moveAll(moves: readonly RefMove[], reason: string, git = this.git): Promise<boolean> {
    const { args, options } = refTransaction(moves, reason);
    try {
      await git.run(args, options);
      return true;
    } catch (error) {
      for (const { ref, from } of moves)
        if (from !== undefined && (await git.ask(['rev-parse', '--verify', '-q', ref])) !== from) return false;
      throw error;
    }
  }

  /** Those of these refs that exist, by name. */
  async read(names: readonly string[]): Promise<Map<string, FoundRef>> {
    const format = '--format=%(refname) %(objectname) %(tree) %(worktreepath)';
    const lines = (await this.git.run(['for-each-ref', format, ...names])).split('\n').filter(Boolean);
    return new Map(
      lines.map((line) => {
        const [name = '', commit = '', tree = '', ...folder] = line.split(' ');
        return [name, { ...this.noteTree({ commit, tree }), checkout: folder.join(' ') || null }];
      }),
    );
  }

  /** A commit in cloop's own name, on no ref yet. */
  record(tree: string, parents: readonly (string | null)[], message: string): Promise<string> {
    const env = { ...CLOOP_IDENTITY.AUTHOR, ...CLOOP_IDENTITY.COMMITTER };
    return this.git.run(['commit-tree', '--no-gpg-sign', ...parentArguments(parents), tree], { input: message, env });
  }

  /**
   * Adds the base and then the tree to the history of `ref`, so that `git show REF` is the change.
   * The commits in `keep` stay reachable from it too.
   */
  save(ref: string, change: Change, message: string, keep: readonly string[] = []): Promise<void> {
    const name = privateRef(ref);
    return this.queue(async () => {
      const last = this.saved.get(name);
      if (last?.base === change.base && last.tree === change.tree && keep.length === 0) return;
      // Assume that the ref is new, as most are. If it is not, the swap fails and is repeated.
      let tip: Tip | null = last ?? null;
      for (;;) {
        const commit = await this.stack(tip, change, message, keep);
        if (await this.move(name, tip?.commit ?? null, commit, message)) {
          this.saved.set(name, { ...change, commit });
          return;
        }
        tip = await this.tip(name);
      }
    });
  }

  private async stack(tip: Tip | null, change: Change, message: string, keep: readonly string[]): Promise<string> {
    const parents = [tip?.commit ?? null, ...keep];
    const baseIsThere = change.base === change.tree || (tip?.tree === change.base && keep.length === 0);
    if (baseIsThere) return this.record(change.tree, parents, message);
    return this.record(change.tree, [await this.record(change.base, parents, 'Base')], message);
  }
}

/** The call of git that makes these moves. */
export function refTransaction(moves: readonly RefMove[], reason: string): { args: string[]; options: GitOptions } {
  const lines = moves.map(({ ref, from, to }) => {
    if (to === null) return from ? `delete ${ref} ${from}` : `delete ${ref}`;
    return from === null ? `create ${ref} ${to}` : `update ${ref} ${to}${from ? ` ${from}` : ''}`;
  });
  return {
    args: ['update-ref', '-m', `cloop: ${reason}`, '--stdin'],
    options: {
      input: `${lines.join('\n')}\n`,
      config: ['core.filesRefLockTimeout=2000'],
      env: CLOOP_IDENTITY.COMMITTER,
    },
  };
}

export function parentArguments(parents: readonly (string | null)[]): string[] {
  return [...new Set(parents)].flatMap((parent) => (parent === null ? [] : ['-p', parent]));
}
