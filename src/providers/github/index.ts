import * as z from 'zod';
import { failed } from '../../state/model/common/errors.ts';
import { Gh } from './gh.ts';
import { THREADS_QUERY, type Thread, threadPageSchema } from './threads.ts';

export type { Thread };

const pullSchema = z.object({
  number: z.number(),
  url: z.string(),
  state: z.enum(['OPEN', 'CLOSED', 'MERGED']),
  body: z.string(),
  baseRefName: z.string(),
  headRefOid: z.string(),
  headRepositoryOwner: z.object({ login: z.string() }).nullable(),
});
export type Pull = z.infer<typeof pullSchema>;

export interface RepositoryName {
  owner: string;
  name: string;
}

/** A branch, in the repository itself or in `owner`'s fork of it. */
export interface Head {
  owner: string;
  branch: string;
}

export interface Review {
  commit_id: string;
  body: string;
  comments: { path: string; line: number; side: 'RIGHT'; body: string }[];
}

/** The owner and name in a git remote URL of any form. */
export function repositoryNamedBy(url: string): RepositoryName | null {
  const [, owner, name] = /[:/]([\w.-]+)\/([\w.-]+?)(?:\.git)?\/?$/.exec(url) ?? [];
  return owner && name ? { owner, name } : null;
}

/** One repository on GitHub, or on a GitHub Enterprise server. */
export class GitHub {
  private constructor(
    private readonly gh: Gh,
    private readonly host: string,
    readonly repository: RepositoryName,
  ) {}

  /** The repository that `gh` associates with the folder. For a fork, that is usually the upstream. */
  static async of(dir: string): Promise<GitHub> {
    const gh = new Gh(dir);
    const { url } = await gh.json(z.object({ url: z.url() }), ['repo', 'view', '--json', 'url']);
    const repository = repositoryNamedBy(url);
    if (!repository) throw failed(`gh names ${url}, which is no repository. Choose one with: gh repo set-default`);
    return new GitHub(gh, new URL(url).host, repository);
  }

  /** The open pull request from this branch, or else the latest. */
  async pullFrom({ owner, branch }: Head): Promise<Pull | null> {
    const filter = ['--head', branch, '--state', 'all', '--limit', '100'];
    const args = ['pr', 'list', ...this.#repo, ...filter, '--json', pullSchema.keyof().options.join(',')];
    const pulls = (await this.gh.json(z.array(pullSchema), args))
      .filter((pull) => pull.headRepositoryOwner?.login.toLowerCase() === owner.toLowerCase())
      .sort((a, b) => b.number - a.number);
    return pulls.find(({ state }) => state === 'OPEN') ?? pulls[0] ?? null;
  }

  async create(
    { owner, branch }: Head,
    { base, title, body, draft }: { base: string; title: string; body: string; draft: boolean },
  ): Promise<Pick<Pull, 'number' | 'url'>> {
    const head = owner === this.repository.owner ? branch : `${owner}:${branch}`;
    const fields = [
      '--base',
      base,
      '--head',
      head,
      '--title',
      title,
      '--body-file',
      '-',
      ...(draft ? ['--draft'] : []),
    ];
    const printed = await this.gh.text(['pr', 'create', ...this.#repo, ...fields], body);
    const [url, number] = /^https?:\S+\/pull\/(\d+)$/m.exec(printed) ?? [];
    if (!url) throw failed('gh pr create printed no address. See whether it opened one with: gh pr list');
    return { url, number: Number(number) };
  }

  async update(number: number, fields: { body: string; title?: string; base?: string }): Promise<void> {
    await this.#write('PATCH', `pulls/${number}`, fields);
  }

  /** Posts a review that only comments, and neither approves nor requests changes. */
  async review(number: number, review: Review): Promise<void> {
    await this.#write('POST', `pulls/${number}/reviews`, { ...review, event: 'COMMENT' });
  }

  /** The bodies of all reviews, one after another. */
  reviewTexts(number: number): Promise<string> {
    return this.gh.text([...this.#api(`pulls/${number}/reviews`), '--paginate', '--jq', '.[].body']);
  }

  async threads(number: number): Promise<Thread[]> {
    const threads: Thread[] = [];
    const args = ['api', 'graphql', '--hostname', this.host, '--input', '-'];
    for (let after: string | null = null; ; ) {
      const input: string = JSON.stringify({ query: THREADS_QUERY, variables: { ...this.repository, number, after } });
      const { nodes, pageInfo } = await this.gh.json(threadPageSchema, args, input);
      threads.push(...nodes);
      if (!pageInfo.hasNextPage || !pageInfo.endCursor) return threads;
      after = pageInfo.endCursor;
    }
  }

  get #repo(): string[] {
    return ['--repo', `${this.host}/${this.repository.owner}/${this.repository.name}`];
  }

  #api(path: string): string[] {
    return ['api', `repos/${this.repository.owner}/${this.repository.name}/${path}`, '--hostname', this.host];
  }

  #write(method: string, path: string, body: object): Promise<string> {
    return this.gh.text([...this.#api(path), '--method', method, '--input', '-'], JSON.stringify(body));
  }
}
