/** Opens and updates a goal's pull request. No host is needed: it reads the project and changes only the remote. */

import type { Commit, Publishing } from '../../../providers/git/history/publishing.ts';
import { CloopError, failed, invalid } from '../../../state/model/common/errors.ts';
import { oneLine } from '../../../state/model/common/text.ts';
import type { Redactor } from '../../../state/model/config/redact.ts';
import type { Secret } from '../../../state/model/config/secrets.ts';
import type { Project } from '../../../state/model/project.ts';
import { allowedLeaks } from '../../../state/model/project.ts';
import { describeLeak, leakId, secretsInText } from '../../../state/model/proof/leaks.ts';
import type { Report } from '../../../state/model/views/report.ts';
import type { Layout } from '../../../state/store/layout.ts';
import { type OutboundSettings, outboundSettings } from '../outbound.ts';
import type { Reading } from '../project.ts';
import { reportIn } from '../report.ts';
import { bodyWith } from './body.ts';
import { type ReviewTask, type ReviewTasks, reviewTasksOf, sourceLine } from './comments.ts';
import { type Finding, findingsIn, notYetIn, reviewsOf } from './findings.ts';
import type { PushRange } from './push-range.ts';
import { pushRangeOf } from './push-range.ts';
import { readRecord, updateRecord } from './record.ts';
import { type Hosted, lookUp, type Route, type RouteFlags, routeOf } from './route.ts';

export { describeCommit } from './push-range.ts';

const LONGEST_TITLE = 120;

export interface PullFlags extends RouteFlags {
  base?: string;
  title?: string;
  draft?: boolean;
  withMine?: boolean;
  allowSecrets?: boolean;
}

export interface Plan {
  route: Route;
  range: PushRange;
}

export interface LivePlan extends Plan {
  hosted: Hosted;
}

export class PullRequest {
  readonly #layout: Layout;
  readonly #project: Project;
  readonly #redactor: Redactor;
  readonly #secrets: readonly Secret[];
  /** Redacted before it is rendered, since escaping would disguise a secret. */
  readonly report: Report;

  static async open(reading: Reading, flags: PullFlags): Promise<PullRequest> {
    if (flags.title?.trim() === '') throw invalid('--title cannot be empty. Leave it out to use the goal.');
    return new PullRequest(reading, flags, await outboundSettings(reading.layout));
  }

  private constructor(
    reading: Reading,
    private readonly flags: PullFlags,
    { redactor, secrets }: OutboundSettings,
  ) {
    const { layout, project } = reading;
    this.#layout = layout;
    this.#redactor = redactor;
    this.#secrets = secrets;
    this.#project = { ...project, goal: this.#redactor.text(project.goal) };
    this.report = this.#redactor.data(reportIn(reading));
  }

  get title(): string {
    return oneLine(this.#redactor.text(this.flags.title ?? this.report.goal), LONGEST_TITLE);
  }

  get findings(): Finding[] {
    return findingsIn(this.report);
  }

  /** Plans the push from what was last fetched, without gh or a network. Returns the error if it cannot be planned. */
  async preview(): Promise<Plan | CloopError> {
    try {
      const route = await routeOf(this.#layout, this.#project, this.flags);
      return { route, range: await this.#range(route, route.remote, this.flags.base, true) };
    } catch (error) {
      if (error instanceof CloopError) return error;
      throw error;
    }
  }

  /** Plans the push from the current state of GitHub and the remote, without changing either. */
  async plan(): Promise<LivePlan> {
    const route = await routeOf(this.#layout, this.#project, this.flags);
    const hosted = await lookUp(this.#layout, route);
    const { pull, baseRemote } = hosted;
    const base = this.flags.base ?? (pull?.state === 'OPEN' ? pull.baseRefName : undefined);
    const range = await this.#range(route, baseRemote, base, false);
    if (pull?.state === 'MERGED' && pull.headRefOid === range.tip)
      throw invalid(`${pull.url} is merged, and there are no commits since.`);
    return { route, hosted, range };
  }

  async push({ route: { git, remote, branch }, range }: Plan): Promise<void> {
    if (range.outgoing.length > 0) await git.push(remote, range.tip, branch);
    updateRecord(this.#layout, { pushed: { project: this.#project.id, remote, branch } });
  }

  /** Opens the pull request or updates the open one. An existing title is kept unless `--title` was given. */
  async describe({ hosted, range: { base } }: LivePlan, markdown: string): Promise<{ number: number; url: string }> {
    const { github, head, pull } = hosted;
    const { title, flags } = this;
    if (pull?.state !== 'OPEN')
      return github.create(head, { base, title, body: bodyWith(markdown), draft: flags.draft ?? false });
    await github.update(pull.number, {
      body: bodyWith(markdown, pull.body),
      ...(flags.title && { title }),
      ...(base !== pull.baseRefName && { base }),
    });
    return pull;
  }

  /** Posts the findings that the pull request does not have yet. */
  async review({ route, hosted: { github }, range }: LivePlan, number: number): Promise<Posted> {
    const fresh = notYetIn(await github.reviewTexts(number), this.findings);
    const reviews = await reviewsOf(route.git, this.#project, range, fresh);
    for (const review of reviews) await github.review(number, review);
    return { findings: fresh.length, inline: reviews.flatMap(({ comments }) => comments).length };
  }

  async remarks(anyone: boolean): Promise<ReviewTasks & { url: string }> {
    const route = await routeOf(this.#layout, this.#project, this.flags);
    const { github, pull } = await lookUp(this.#layout, route);
    if (!pull) throw invalid(`There is no pull request from ${route.branch}. Open one with: cloop pr`);
    const { imported } = readRecord(this.#layout);
    const tasks = [...this.#project.plan.tasks, ...this.#project.removed];
    const isKnown = (url: string): boolean =>
      imported.includes(url) || tasks.some(({ description }) => description.endsWith(sourceLine(url)));
    return { ...this.#redactor.data(reviewTasksOf(await github.threads(pull.number), isKnown, anyone)), url: pull.url };
  }

  markImported(remarks: readonly ReviewTask[]): void {
    updateRecord(this.#layout, { imported: [...readRecord(this.#layout).imported, ...remarks.map(({ url }) => url)] });
  }

  async #range(route: Route, baseRemote: string, base: string | undefined, offline: boolean): Promise<PushRange> {
    const { withMine = false, allowSecrets } = this.flags;
    const range = await pushRangeOf(this.#project, route, { baseRemote, base, offline, withMine });
    if (!allowSecrets) await refuseSecrets(route.git, this.#project, range, this.#secrets);
    return range;
  }
}

export interface Posted {
  findings: number;
  inline: number;
}

/** Throws if an outgoing commit has a secret. Checks every commit: a secret that is later removed is still pushed. */
async function refuseSecrets(
  git: Publishing,
  project: Project,
  { outgoing, fork }: PushRange,
  known: readonly Secret[],
): Promise<void> {
  const allowed = allowedLeaks(project);
  const found: string[] = [];
  for (const commit of outgoing)
    for (const [path, text] of await textsOf(git, commit))
      for (const secret of secretsInText(text, known)) {
        const leak = { ...secret, path };
        if (allowed.has(leakId(leak)) || (await git.holds(fork, secret.value))) continue;
        found.push(`  ${commit.id.slice(0, 7)} ${oneLine(describeLeak(leak))}`);
      }
  if (found.length === 0) return;
  const next =
    'Nothing was pushed. Rewrite those commits without it, as with git rebase -i. If it is made up, add --allow-secrets.';
  throw failed(['These commits hold a secret:', ...found, next].join('\n'));
}

async function textsOf(git: Publishing, { id, message }: Commit): Promise<[path: string, text: string][]> {
  return [['its message', message], ...(await git.additions(id))];
}
