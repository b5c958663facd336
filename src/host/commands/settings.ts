import type { Handlers } from './index.ts';

export const settingsHandlers = {
  async 'settings.edit'(host, edit) {
    const { applyEdit } = await import('../setup/edit.ts');
    host.store.asUser(() => applyEdit(host.layout, edit));
    host.settingsIfValid();
    host.changed();
    return { message: 'Saved. It holds from the next run on' };
  },
} satisfies Handlers;
