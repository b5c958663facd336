import { createHash } from 'node:crypto';
import type { Attempt } from './attempt.ts';
import type { Meter } from './clis/meter.ts';
import { PLAIN_ID } from './clis/records.ts';
import type { AgentCli } from './clis/types.ts';

/**
 * A suffix that ties a conversation id to a CLI and a folder. Some CLIs resume a conversation in its original folder,
 * which by then may be another task's worktree.
 */
export function markOf(cli: Pick<AgentCli, 'title'>, dir: string): string {
  return `@${createHash('sha256').update(`${cli.title}\n${dir}`).digest('hex').slice(0, 8)}`;
}

/** Tracks one attempt's conversation ids, and reports each to the engine with its `conversationSuffix`. */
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

  /** The conversation that the request asks to resume, if it came from this CLI and this folder. */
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
