/** The user's changes to `config.yaml` and `env.yaml`. */
import type { Command } from '../../../machine/protocol.ts';
import { type Scope, writeConfig } from '../../../state/store/config.ts';
import { writeEnv } from '../../../state/store/env.ts';
import type { Layout } from '../../../state/store/layout.ts';
import { lockHolder } from '../../transport/lock.ts';
import { refuseInsideWorker } from '../../transport/worker-guard.ts';
import { beforeWriting } from '../trust/index.ts';
import { confirmWritten } from '../trust/record.ts';

type Edit = Extract<Command, { type: 'settings.edit' }>;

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

export function applyEdit(layout: Layout, { config, env }: Edit): void {
  if (env) writeEnv(layout, env);
  if (config) writeConfig(layout, config);
  confirmWritten(layout, { config, env });
}

/** A host may be guarding these files against a worker, so if there is one it makes the edit. */
async function submit(layout: Layout, edit: Edit): Promise<void> {
  await beforeWriting(layout);
  if (lockHolder(layout)?.socket)
    await (await import('../../transport/connect.ts')).sendOnce(layout, edit, 'moment', () => {});
  else applyEdit(layout, edit);
}
