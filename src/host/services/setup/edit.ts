/** The user's changes to `config.yaml` and `env.yaml`. */

import { type Scope, writeConfig } from '../../../state/store/config.ts';
import type { Layout } from '../../../state/store/layout.ts';
import { lockHolder } from '../../transport/lock.ts';
import { refuseInsideWorker } from '../../transport/worker-guard.ts';
import { beforeWriting } from '../trust/index.ts';
import { type SettingsEdit, writeSettings } from './write.ts';

/** Values by dotted key. Null removes a key. */
export async function editConfig(layout: Layout, scope: Scope, config: Record<string, unknown>): Promise<void> {
  refuseInsideWorker(layout);
  if (scope === 'global') writeConfig(layout, config, scope);
  else await submit(layout, { type: 'settings.edit', config });
}

export async function editEnv(layout: Layout, env: Record<string, string | null>): Promise<void> {
  refuseInsideWorker(layout);
  await submit(layout, { type: 'settings.edit', env });
}

/** A host may be guarding these files against a worker, so if there is one it makes the edit. */
async function submit(layout: Layout, edit: SettingsEdit): Promise<void> {
  await beforeWriting(layout);
  if (lockHolder(layout)?.socket)
    await (await import('../../transport/connect.ts')).sendOnce(layout, edit, 'temporary');
  else writeSettings(layout, edit);
}
