/** What a pull request needs of git: remotes, ranges of commits, and a push that never forces. */
import { execa } from 'execa';
import { failed } from '../../../state/model/common/errors.ts';
import { projectPath } from '../context.ts';
import { Git, withoutGitVariables } from '../plumbing/git.ts';
import { findRepository } from '../plumbing/location.ts';
import { branchName, branchRef } from '../plumbing/refs.ts';
import { addedLines, commitHolds } from './additions.ts';

export interface Commit {
  id: string;
  subject: string;
  message: string;
  /** `cloop`: a task, a revert or a restored checkpoint. */
  by: 'cloop' | 'user' | 'merge';
  task_id: number | null;
  authored_ms: number;
}

export interface RemoteBranches {
  /** Commits by branch name. */
  tips: Map<string, string>;
  default: string | null;
}

export class Publishing {
  private constructor(
    private readonly git: Git,
    /** The path from the top of the repository to the project. */
    readonly prefix: string,
  ) {}

  /** Null if the folder is in no repository. */
  static async open(root: string): Promise<Publishing | null> {
    const location = await findRepository(root);
    return location && new Publishing(Git.at(location.top, location.gitDir), location.prefix);
  }

  /** The remotes' addresses by name, as the user wrote them. */
  async remotes(): Promise<Map<string, string>> {
    const listed = (await this.git.ask(['config', '--get-regexp', '^remote\\..*\\.url$'])) ?? '';
    return new Map([...listed.matchAll(/^remote\.(.+?)\.url (.*)$/gm)].map(([, name = '', url = '']) => [name, url]));
  }

  /** The branch of `remote` that the current one tracks. */
  async upstreamOn(remote: string): Promise<string | null> {
    const upstream = await this.git.ask(['rev-parse', '--symbolic-full-name', '@{upstream}']);
    const parent = trackingRef(remote, '');
    return upstream?.startsWith(parent) ? upstream.slice(parent.length) : null;
  }

  async isBranchName(name: string): Promise<boolean> {
    return !/^(-|refs\/|HEAD$)/.test(name) && (await this.git.ask(['check-ref-format', branchRef(name)])) !== null;
  }

  resolve(revision: string): Promise<string | null> {
    return this.git.ask(['rev-parse', '--verify', '--quiet', `${revision}^{commit}`]);
  }

  async isAncestor(older: string, newer: string): Promise<boolean> {
    return (await this.git.ask(['merge-base', '--is-ancestor', older, newer])) !== null;
  }

  mergeBase(one: string, other: string): Promise<string | null> {
    return this.git.ask(['merge-base', one, other]);
  }

  /** The remote's branches as last fetched. */
  async knownBranches(remote: string): Promise<RemoteBranches> {
    const parent = trackingRef(remote, '');
    const listed = await this.git.run(['for-each-ref', '--format=%(objectname) %(refname) %(symref)', parent]);
    const rows = listed.split('\n').map((line) => line.split(' '));
    const tips = new Map(rows.map(([commit = '', ref = '']) => [ref.slice(parent.length), commit]));
    const named = rows.find(([, ref]) => ref === `${parent}HEAD`)?.[2]?.slice(parent.length);
    return { tips, default: named || (['main', 'master'].find((name) => tips.has(name)) ?? null) };
  }

  /** The remote's branches, asked for now. */
  async liveBranches(remote: string): Promise<RemoteBranches> {
    const listed = await this.#online(remote, ['ls-remote', '--symref', '--', remote, 'HEAD', 'refs/heads/*']);
    const rows = [...listed.matchAll(/^(\w+)\t(refs\/heads\/.+)$/gm)];
    const tips = new Map(rows.map(([, commit = '', ref = '']) => [branchName(ref), commit]));
    return { tips, default: /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(listed)?.[1] ?? null };
  }

  async fetch(remote: string, branch: string): Promise<void> {
    const refspec = `+${branchRef(branch)}:${trackingRef(remote, branch)}`;
    await this.#online(remote, ['fetch', '--quiet', '--no-tags', '--no-write-fetch-head', '--', remote, refspec]);
  }

  async push(remote: string, commit: string, branch: string): Promise<void> {
    await this.#online(remote, ['push', '--no-follow-tags', '--', remote, `${commit}:${branchRef(branch)}`]);
  }

  /**
   * The commits that `tip` has and `others` lack, newest first. With `remotes`, also without those on any of their
   * branches.
   */
  async commits(tip: string, others: readonly string[], remotes: readonly string[] = []): Promise<Commit[]> {
    const excluded = ['--not', ...others, ...remotes.map((remote) => `--remotes=${remote}`)];
    const format = '--format=%H%n%P%n%at%n%B';
    const records = await this.git.records(['log', '-z', '--topo-order', format, tip, ...excluded, '--']);
    return records.map((record) => {
      const [id = '', parents = '', time, subject = ''] = record.split('\n', 4);
      const ours = /^Cloop-(Landing|Reverts|Checkpoint): /m.test(record);
      const task = [...record.matchAll(/^Cloop-Task: (\d+)$/gm)].at(-1)?.[1];
      const by = ours ? 'cloop' : parents.includes(' ') ? 'merge' : 'user';
      const message = record.split('\n').slice(3).join('\n');
      return { id, subject, message, by, task_id: task ? Number(task) : null, authored_ms: Number(time) * 1000 };
    });
  }

  /** The lines that a commit adds, by paths from the project's folder. For a merge, those that none of its parents has. */
  async additions(commit: string): Promise<Map<string, string>> {
    const [first = '--root', ...others] = await this.git.lines(['rev-parse', `${commit}^@`]);
    const added = await addedLines(this.git, first, commit);
    for (const parent of others) {
      const overParent = await addedLines(this.git, parent, commit);
      for (const [path, text] of added) {
        const lines = new Set(overParent.get(path)?.split('\n'));
        added.set(
          path,
          text
            .split('\n')
            .filter((line) => lines.has(line))
            .join('\n'),
        );
      }
    }
    return new Map([...added].map(([path, text]) => [projectPath(this.prefix, path), text]));
  }

  holds(commit: string, text: string): Promise<boolean> {
    return commitHolds(this.git, commit, text);
  }

  /** One file's patch. Null if either side is gone. */
  patch(from: string, to: string, path: string, context: number): Promise<string | null> {
    return this.git.ask(['diff-tree', '-r', '-p', `-U${context}`, from, to, '--', path]);
  }

  /** Unlike all other git that cloop runs, this has the user's hooks and terminal: for `pre-push`, and for passwords. */
  async #online(remote: string, args: readonly string[]): Promise<string> {
    const env = { ...process.env, ...withoutGitVariables() };
    const result = await execa('git', args, {
      cwd: this.git.cwd,
      env,
      extendEnv: false,
      stdin: 'ignore',
      reject: false,
    });
    if (!result.failed) return result.stdout;
    const said = [result.stdout, result.stderr].join('\n').trim() || result.shortMessage;
    throw failed(`git ${args[0]} failed for ${remote}:\n${said}\nPut that right, then run the command again.`);
  }
}

function trackingRef(remote: string, branch: string): string {
  return `refs/remotes/${remote}/${branch}`;
}
