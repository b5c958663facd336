import type { Client } from '../../../machine/protocol.ts';
import { messageOf } from '../../../state/model/common/errors.ts';
import { keyOf, type Query, type Reply } from '../query.ts';

/** How many unused replies stay cached, so that going back to a task shows it at once. */
const MAX_UNUSED_REPLIES = 16;

/** Fetches and caches the host data that views need. An old reply stays on screen until the new one arrives. */
export class Fetcher {
  readonly replies = new Map<string, Reply>();
  private readonly stamps = new Map<string, Query['stamp']>();
  private readonly asking = new Set<string>();

  constructor(private readonly changed: () => void) {}

  sync(client: Client, wanted: Query[]): void {
    const keys = wanted.map(keyOf);
    for (const key of [...this.replies.keys()].filter((each) => !keys.includes(each)).slice(0, -MAX_UNUSED_REPLIES)) {
      this.replies.delete(key);
      this.stamps.delete(key);
    }
    for (const query of wanted) void this.refresh(client, query);
  }

  forget(): void {
    this.replies.clear();
    this.stamps.clear();
  }

  private async refresh(client: Client, query: Query): Promise<void> {
    const key = keyOf(query);
    if (this.asking.has(key) || this.stamps.get(key) === query.stamp) return;
    this.asking.add(key);
    this.stamps.set(key, query.stamp);
    const reply = await client.send(query.command).then(
      (value): Reply => ({ value }),
      (error): Reply => ({ error: messageOf(error) }),
    );
    this.asking.delete(key);
    this.replies.set(key, reply);
    this.changed();
  }
}
