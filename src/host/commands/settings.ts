import { failed } from '../../state/model/common/errors.ts';
import { describe, digestOfList, unconfirmed } from '../services/trust/index.ts';
import { confirm } from '../services/trust/record.ts';
import type { Handlers } from './handlers.ts';

export const settingsHandlers = {
  async 'settings.edit'(host, edit) {
    const { writeSettings } = await import('../services/setup/write.ts');
    host.store.asUser(() => writeSettings(host.layout, edit));
    host.readSettings();
    host.changed();
    return { message: 'Saved. It holds from the next run on' };
  },

  async 'trust.pending'({ layout, store }) {
    const items = await unconfirmed(layout, store.project());
    return { text: describe(items), digest: digestOfList(items) };
  },

  async 'trust.confirm'({ layout, store }, { digest }) {
    const items = await unconfirmed(layout, store.project());
    if (digestOfList(items) !== digest) throw failed('.cloop/ has changed since that was shown. Try again.');
    confirm(layout, items, { whole: true });
    return { message: 'Confirmed' };
  },
} satisfies Handlers;
