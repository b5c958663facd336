import { createHash } from 'node:crypto';
import type { ProgramAttempt } from './attempt.ts';
import type { Meter } from './clis/meter.ts';
import { PLAIN_ID } from './clis/records.ts';
import type { AgentCli } from './clis/types.ts';

/**
 * A suffix that ties a conversation id to a CLI and a folder. Some CLIs resume a conversation in its original folder,
 * which by then may be another task's worktree.
 */
export function conversationSuffix(cli: Pick<AgentCli, 'title'>, dir: string): string {
  return `@${createHash('sha256').update(`${cli.title}\n${dir}`).digest('hex').slice(0, 8)}`;
}

/** Tracks one attempt's conversation ids, and reports each to the engine with its `conversationSuffix`. */
export class Conversations {
  latest: string | null = null;
  private readonly suffix: string;

  constructor(
    cli: AgentCli,
    private readonly attempt: ProgramAttempt,
    private readonly meter: Meter,
  ) {
    this.suffix = conversationSuffix(cli, attempt.exec.dir);
  }

  /** The conversation that the request asks to resume, if it came from this CLI and this folder. */
  get resumeId(): string | null {
    const { conversation } = this.attempt.request;
    const id = conversation?.endsWith(this.suffix) ? conversation.slice(0, -this.suffix.length) : '';
    return PLAIN_ID.test(id) ? id : null;
  }

  note(id: string | null | undefined): void {
    if (!id || id === this.latest || !PLAIN_ID.test(id)) return;
    this.latest = id;
    this.meter.addConversation(id);
    this.attempt.request.onConversation?.(id + this.suffix);
  }
}
