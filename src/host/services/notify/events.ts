/** Decides which journal entries become notifications, and builds them. */
import { randomUUID } from 'node:crypto';
import { basename } from 'node:path';
import { NOTIFICATION_FORMAT, type Notification } from '../../../providers/webhooks/formats.ts';
import type { NotifyEvent } from '../../../state/model/config/notify.ts';
import type { RunEnd } from '../../../state/model/project.ts';
import type { JournalEntry } from '../../../state/model/run/journal.ts';

/** Maps one run's journal entries to notification events. */
export class EventClassifier {
  /** Providers whose usage limit was already reported. A provider is removed when it answers again. */
  readonly #limited = new Set<string>();

  /** The events that an entry matches, most specific first. */
  eventsOf(entry: JournalEntry): NotifyEvent[] {
    switch (entry.type) {
      case 'question.asked':
      case 'worker.waiting':
        return ['question'];
      case 'task.failed':
        return ['failure'];
      case 'run.ended':
        return eventsOfEnd(entry);
      case 'provider.refused':
        if (this.#limited.has(entry.provider)) return [];
        this.#limited.add(entry.provider);
        return ['limit'];
      case 'step.ended':
        if (entry.outcome !== 'refused') this.#limited.delete(entry.worker);
        return [];
      case 'supervisor.replied':
        if (!entry.refused) this.#limited.delete(entry.provider);
        return [];
      default:
        return [];
    }
  }
}

function eventsOfEnd({ kind, limit }: RunEnd): NotifyEvent[] {
  if (kind === 'failed') return ['failure', 'end'];
  return limit ? ['limit', 'end'] : ['end'];
}

export function notificationOf(
  { root, goal }: { root: string; goal: string },
  { event, text, entry }: Pick<Notification, 'event' | 'text' | 'entry'>,
): Notification {
  const time = entry?.time ?? new Date().toISOString();
  const project = { name: basename(root), goal };
  return { format: NOTIFICATION_FORMAT, id: randomUUID(), event, time, project, text, entry };
}
