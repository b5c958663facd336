import type { Client } from '../../../machine/protocol.ts';
import { failed } from '../../../state/model/common/errors.ts';
import { oneLine } from '../../../state/model/common/text.ts';
import type { Reply } from './handshake.ts';
import { type Health, LastingClient } from './lasting-client.ts';
import { Link, type Session } from './link.ts';
import type { Target } from './target.ts';

/** A folder on another machine, reached through the user's ssh. */
export class RemoteFolder {
  readonly #links = new Set<Link>();
  /** Open, and not yet given to a client. */
  #spare: Link | null = null;
  #client: LastingClient | null = null;

  /** `version` is this cloop's version, which the remote one must match. */
  constructor(
    readonly target: Target,
    private readonly version: string,
  ) {}

  get health(): Health {
    return this.#client?.health ?? { state: 'up' };
  }

  /** Call it while the terminal is free: this is the one connection for which ssh may ask questions. */
  async open(): Promise<Reply<'open'>> {
    const link = this.#dial(true);
    const survey = await link.open();
    this.#spare = link;
    if (!link.noise) return survey;
    const warning = `The shell on ${this.target.destination} printed text before cloop started, which was skipped: ${oneLine(link.noise, 80)}`;
    return { ...survey, warnings: [...survey.warnings, warning] };
  }

  create(goal: string, git_init: boolean): Promise<void> {
    return this.#withLink((link) => link.create(goal, git_init));
  }

  /** Null if the folder has no project yet. */
  async connect(): Promise<{ client: Client; warnings: string[] } | null> {
    const session = await this.#attach();
    if (!session) return null;
    this.#client = new LastingClient(session, async () => {
      const again = await this.#attach();
      if (!again) throw failed(`${this.target.path} has no project any more.`);
      return again;
    });
    return { client: this.#client, warnings: session.warnings };
  }

  close(): void {
    this.#client?.close();
    for (const link of this.#links) link.close();
  }

  #attach(): Promise<Session | null> {
    return this.#withLink(async (link) => {
      const session = await link.attach();
      if (session) this.#spare = null;
      return session;
    });
  }

  async #withLink<T>(use: (link: Link) => Promise<T>): Promise<T> {
    const link = this.#spare?.alive ? this.#spare : this.#dial(false);
    try {
      if (link !== this.#spare) await link.open();
      this.#spare = link;
      return await use(link);
    } catch (error) {
      this.#spare = null;
      link.close();
      throw error;
    }
  }

  #dial(mayPrompt: boolean): Link {
    for (const link of this.#links) if (!link.alive) this.#links.delete(link);
    const link = new Link(this.target, this.version, mayPrompt);
    this.#links.add(link);
    return link;
  }
}
