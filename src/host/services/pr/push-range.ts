/** Works out which commits to push for a pull request. */
import type { Commit, Publishing, RemoteBranches } from '../../../providers/git/history/publishing.ts';
import { branchRef } from '../../../providers/git/plumbing/refs.ts';
import { failed, invalid } from '../../../state/model/common/errors.ts';
import { listSome, oneLine, plural } from '../../../state/model/common/text.ts';
import type { Project } from '../../../state/model/project.ts';
import { isEmpty } from '../../../state/model/proof/change.ts';
import { hasWorkToLand } from '../../../state/model/views/status.ts';
import type { Route } from './route.ts';

export interface PushRangeRequest {
  baseRemote: string;
  base?: string;
  /** Also push the user's own unpublished commits. */
  withMine: boolean;
  /** Use what was last fetched instead of contacting the remote. */
  offline: boolean;
}

export interface PushRange {
  base: string;
  /** The merge base, where the pull request's diff begins. */
  fork: string;
  /** The commit that the remote branch will point to. */
  tip: string;
  /** The commits that the push adds, newest first. Empty if there is nothing to push. */
  outgoing: Commit[];
  warnings: string[];
}

export async function pushRangeOf(project: Project, route: Route, request: PushRangeRequest): Promise<PushRange> {
  const { git, remote, branch } = route;
  const { base, baseTip, pushedTip } = await remoteTips(route, request);
  const baseName = `${request.baseRemote}/${base}`;
  const source = await sourceTip(git, project);
  const unmerged = source ? await git.commits(source, [baseTip]) : [];
  const newest = unmerged.find((commit) => commit.by === 'cloop' && !isEarlier(commit, project));
  if (!source || !newest) {
    throw invalid(
      `This goal has no commits here that ${baseName} lacks. Run it first, switch to the branch that has them, or name another --base.`,
    );
  }

  const published = [baseTip, ...(pushedTip ? [pushedTip] : [])];
  const privateUnder = async (commit: string): Promise<Commit[]> =>
    (await git.commits(commit, published, [remote, request.baseRemote])).filter(({ by }) => by === 'user');
  const held = request.withMine ? [] : await privateUnder(source);
  const wanted = held.length > 0 ? newest.id : source;
  const beneath = held.length > 0 ? await privateUnder(wanted) : [];
  if (beneath.length > 0) {
    throw invalid(
      `The run built on ${plural(beneath.length, 'commit')} of yours that ${remote} does not have: ${named(beneath)}. Nothing was pushed. Push yours first, or add --with-mine to have them in the pull request.`,
    );
  }

  const tip = pushedTip && (await git.isAncestor(wanted, pushedTip)) ? pushedTip : wanted;
  if (pushedTip && !(await git.isAncestor(pushedTip, tip))) {
    throw failed(
      `${remote}/${branch} has commits that the run lacks, and cloop never forces a push. Take them in with: git merge ${remote}/${branch}\nOr start another pull request with --branch NAME.`,
    );
  }
  const fork = await git.mergeBase(baseTip, tip);
  if (!fork) throw invalid(`The run has no history in common with ${baseName}. Name another --base.`);
  const warnings = [
    held.length > 0 && `Your later commits stay here, unless you add --with-mine: ${named(held)}`,
    ...(await gapsInReport(git, project, tip, await git.commits(tip, [baseTip]))),
  ];
  const outgoing = await git.commits(tip, published);
  return { base, fork, tip, outgoing, warnings: warnings.filter((warning) => warning !== false) };
}

async function remoteTips(
  { git, remote, branch }: Route,
  { baseRemote, offline, ...request }: PushRangeRequest,
): Promise<{ base: string; baseTip: string; pushedTip: string | null }> {
  const list = (name: string): Promise<RemoteBranches> => (offline ? git.knownBranches(name) : git.liveBranches(name));
  const home = await list(baseRemote);
  const target = remote === baseRemote ? home : await list(remote);
  const upstream = await git.upstreamOn(baseRemote);
  const base = request.base ?? (upstream && upstream !== branch && home.tips.has(upstream) ? upstream : home.default);
  if (base === null) throw invalid(`Cannot tell which branch of ${baseRemote} to merge into. Name it with --base.`);
  if (branch === base || branch === target.default)
    throw invalid(`cloop never pushes to ${branch}, which pull requests go into. Choose another --branch.`);

  const baseTip = home.tips.get(base);
  if (!baseTip) throw invalid(`${baseRemote} has no branch ${base}. Push it first, or name another --base.`);
  const pushedTip = target.tips.get(branch) ?? null;
  if (!offline) await git.fetch(baseRemote, base);
  if (!offline && pushedTip) await git.fetch(remote, branch);
  return { base, baseTip, pushedTip };
}

/** The newest commit to consider: the tip of the run's branch if it has unmerged work, otherwise HEAD. */
async function sourceTip(git: Publishing, project: Project): Promise<string | null> {
  const branch = hasWorkToLand(project) ? project.branch : null;
  const [head, waiting] = await Promise.all([git.resolve('HEAD'), branch ? git.resolve(branchRef(branch)) : null]);
  return waiting && !(head && (await git.isAncestor(waiting, head))) ? waiting : head;
}

/** Warnings about commits that the report omits, and reported tasks that the commits omit. */
async function gapsInReport(git: Publishing, project: Project, tip: string, commits: Commit[]): Promise<string[]> {
  const earlier = commits.filter((commit) => commit.by === 'cloop' && isEarlier(commit, project));
  const absent: number[] = [];
  for (const { id, status, commit, change, kind } of project.plan.tasks) {
    if (status !== 'done' || kind !== 'build' || (!commit && (!change || isEmpty(change)))) continue;
    // After a rebase, only the trailer still names the task.
    const rebased = commits.some((each) => each.task_id === id && !earlier.includes(each));
    if (!commit || !(rebased || (await git.isAncestor(commit, tip)))) absent.push(id);
  }
  return [
    earlier.length > 0 &&
      `The report does not cover ${plural(earlier.length, 'commit')} of an earlier goal: ${named(earlier)}`,
    absent.length > 0 && `The report covers tasks whose change is not in these commits: ${listSome(absent)}`,
  ].filter((gap) => gap !== false);
}

/** Whether a commit predates the project. Allows a second of slack, since git stores whole seconds. */
function isEarlier({ authored_ms }: Commit, { created_at }: Project): boolean {
  return authored_ms + 1000 <= Date.parse(created_at);
}

export function describeCommit({ id, subject }: Commit): string {
  return `${id.slice(0, 7)} ${oneLine(subject, 72)}`;
}

function named(commits: readonly Commit[]): string {
  return listSome(commits.map(describeCommit), 3);
}
