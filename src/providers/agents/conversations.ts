import { createHash } from 'node:crypto';
import type { Attempt } from './attempt.ts';
import type { Meter } from './clis/meter.ts';
import { PLAIN_ID } from './clis/records.ts';
import type { AgentCli } from './clis/types.ts';

/** Some CLIs continue a conversation where it began, which by then may be another task's worktree. */
export function markOf(cli: Pick<AgentCli, 'title'>, dir: string): string {
  return `@${createHash('sha256').update(`${cli.title}\n${dir}`).digest('hex').slice(0, 8)}`;
}

/** The conversations of one attempt. The engine gets each id with the mark of its CLI and its folder. */
export class Conversations {
  latest: string | null = null;
  private readonly mark: string;

  constructor(
    cli: AgentCli,
    private readonly attempt: Attempt,
    private readonly meter: Meter,
  ) {
    this.mark = markOf(cli, attempt.exec.dir);
  }

  /** The one that the job asks to continue, if it can be continued here. */
  get earlier(): string | null {
    const { conversation } = this.attempt.job;
    const id = conversation?.endsWith(this.mark) ? conversation.slice(0, -this.mark.length) : '';
    return PLAIN_ID.test(id) ? id : null;
  }

  note(id: string | null | undefined): void {
    if (!id || id === this.latest || !PLAIN_ID.test(id)) return;
    this.latest = id;
    this.meter.addConversation(id);
    this.attempt.job.onConversation?.(id + this.mark);
  }
}
