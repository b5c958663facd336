/** Chooses the remote and branch for a goal's pull request, and looks them up on GitHub. */
import { Publishing } from '../../../providers/git/history/publishing.ts';
import { GitHub, type Head, type Pull, repositoryNamedBy } from '../../../providers/github/index.ts';
import { invalid } from '../../../state/model/common/errors.ts';
import { slug } from '../../../state/model/common/text.ts';
import type { Project } from '../../../state/model/project.ts';
import type { Layout } from '../../../state/store/layout.ts';
import { readRecord } from './record.ts';

export interface RouteFlags {
  remote?: string;
  branch?: string;
}

export interface Route {
  git: Publishing;
  remote: string;
  branch: string;
  /** The user has already confirmed a push to this remote and branch. */
  agreed: boolean;
}

export interface Hosted {
  github: GitHub;
  head: Head;
  /** The remote that has the base branch. It differs from `Route.remote` only when pushing to a fork. */
  baseRemote: string;
  pull: Pull | null;
}

const REPORT_INSTEAD = 'The report needs none: cloop report';

export async function routeOf(layout: Layout, project: Project, flags: RouteFlags): Promise<Route> {
  const git = await Publishing.open(layout.root);
  if (!git) throw invalid(`A pull request needs a git repository, and this folder is in none. ${REPORT_INSTEAD}`);
  const { pushed } = readRecord(layout);
  const earlier = pushed?.project === project.id ? pushed : null;
  const remote = chooseRemote([...(await git.remotes()).keys()], flags.remote, earlier?.remote);
  // The id suffix avoids a collision with the run's own branch, or with a later goal that has the same wording.
  const branch = flags.branch ?? earlier?.branch ?? `cloop/${slug(project.goal)}-${project.id.slice(-4)}`;
  if (!(await git.isBranchName(branch)))
    throw invalid(`Git does not allow "${branch}" as the name of a branch. Choose another with --branch.`);
  return { git, remote, branch, agreed: earlier?.remote === remote && earlier.branch === branch };
}

function chooseRemote(names: readonly string[], asked: string | undefined, earlier: string | undefined): string {
  if (names.length === 0)
    throw invalid(`This repository has no remote. Add one with: git remote add origin URL\n${REPORT_INSTEAD}`);
  const wanted = asked === undefined ? [earlier, 'origin', names.length === 1 && names[0]] : [asked];
  const remote = wanted.find((name) => name && names.includes(name));
  if (remote) return remote;
  throw invalid(`There is no remote "${asked ?? 'origin'}". Choose one with --remote: ${names.join(', ')}`);
}

export async function lookUp(layout: Layout, { git, remote, branch }: Route): Promise<Hosted> {
  const [github, remotes] = await Promise.all([GitHub.of(layout.root), git.remotes()]);
  const named = (name: string): ReturnType<typeof repositoryNamedBy> => repositoryNamedBy(remotes.get(name) ?? '');
  const isHome = (name: string): boolean =>
    JSON.stringify(named(name)).toLowerCase() === JSON.stringify(github.repository).toLowerCase();
  const baseRemote = [remote, ...remotes.keys()].find(isHome) ?? remote;
  const head = { owner: (baseRemote !== remote && named(remote)?.owner) || github.repository.owner, branch };
  return { github, head, baseRemote, pull: await github.pullFrom(head) };
}
