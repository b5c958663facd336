import { postFor } from '../../../providers/webhooks/formats.ts';
import { type Delivery, send } from '../../../providers/webhooks/send.ts';
import { invalid } from '../../../state/model/common/errors.ts';
import { type AddressKey, NOTIFY_VARIABLES } from '../../../state/model/config/notify.ts';
import type { Layout } from '../../../state/store/layout.ts';
import { outboundSettings } from '../outbound.ts';
import { endpointsOf } from './endpoints.ts';
import { notificationOf } from './events.ts';

export interface EndpointTest {
  results: { key: AddressKey; signed: boolean; delivery: Delivery }[];
  problems: string[];
  warnings: string[];
}

/** Sends one test notification to each endpoint, without retries. */
export async function tryEndpoints(layout: Layout, goal: string): Promise<EndpointTest> {
  const { config, variables, redactor, warnings } = await outboundSettings(layout);
  const { endpoints, problems } = endpointsOf(config.notify, variables);
  if (endpoints.length + problems.length === 0) {
    const { slack_webhook, discord_webhook, custom_webhook } = NOTIFY_VARIABLES;
    throw invalid(
      `There is nowhere to send notifications. Set ${slack_webhook}, ${discord_webhook} or ${custom_webhook}, in the environment or in .cloop/env.yaml.`,
    );
  }
  const message = { event: 'test', text: 'Notifications arrive here.', entry: null } as const;
  const notification = redactor.data(notificationOf({ root: layout.root, goal }, message));
  const results = endpoints.map(async (endpoint) => ({
    key: endpoint.key,
    signed: endpoint.secret !== '',
    delivery: await send(postFor(endpoint, notification)),
  }));
  return { results: await Promise.all(results), problems, warnings };
}
