import { type Endpoint, postFor } from '../../../providers/webhooks/formats.ts';
import { WebhookQueue } from '../../../providers/webhooks/queue.ts';
import type { Env } from '../../../state/model/common/values.ts';
import type { NotifyConfig } from '../../../state/model/config/notify.ts';
import type { JournalEntry } from '../../../state/model/run/journal.ts';
import { narrate } from '../../../state/model/views/narrate.ts';
import type { Host } from '../../host.ts';
import { endpointsOf } from './endpoints.ts';
import { EventClassifier, notificationOf } from './events.ts';

/** Sends one run's notifications to the configured endpoints. */
export class Notifier {
  readonly #routes: { endpoint: Endpoint; queue: WebhookQueue }[];
  readonly #classifier = new EventClassifier();
  readonly #warned = new Set<string>();

  constructor(
    private readonly host: Host,
    private readonly config: NotifyConfig,
    variables: Env,
  ) {
    const { endpoints, problems, secrets } = endpointsOf(config, variables);
    host.redactor.learn(secrets);
    for (const problem of problems) this.#warnOnce(problem);
    this.#routes = endpoints.map((endpoint) => ({
      endpoint,
      queue: new WebhookQueue((problem) =>
        this.#warnOnce(`A notification to notify.${endpoint.key} failed: ${problem}. Try it with: cloop notify test`),
      ),
    }));
  }

  onEntry(entry: JournalEntry): void {
    const event = this.#classifier.eventsOf(entry).find((each) => this.config.events.includes(each));
    if (!event) return;
    const { layout, store, redactor } = this.host;
    const about = { root: layout.root, goal: store.project().goal };
    const notification = redactor.data(notificationOf(about, { event, text: narrate(entry).text, entry }));
    for (const { endpoint, queue } of this.#routes) queue.add(postFor(endpoint, notification));
  }

  async close(): Promise<void> {
    await Promise.all(this.#routes.map(({ queue }) => queue.close()));
  }

  #warnOnce(message: string): void {
    if (this.#warned.has(message)) return;
    this.#warned.add(message);
    this.host.store.note({ type: 'notice', level: 'warning', message });
  }
}
