import type { Layout } from '../host/services/project.ts';
import { describe, requireTrust, unconfirmed } from '../host/services/trust/index.ts';
import { confirm } from '../host/services/trust/record.ts';
import { refuseInsideWorker } from '../host/transport/worker-guard.ts';
import { confirm as ask, canAsk } from '../screens/text/ask.ts';
import { note } from '../screens/text/output.ts';
import { CloopError } from '../state/model/common/errors.ts';

/** Throws unless the user trusts the settings that came with the repository: already, by `--yes`, or when asked now. */
export async function ensureTrusted(
  layout: Layout,
  { yes = false, interactive = true }: { yes?: boolean; interactive?: boolean } = {},
): Promise<void> {
  const items = await unconfirmed(layout);
  if (items.length === 0) return;
  if (!yes && !(interactive && canAsk())) return requireTrust(layout);
  refuseInsideWorker(layout);
  note(describe(items));
  if (!yes && !(await ask('Use all of that?', false)))
    throw new CloopError('unconfirmed', 'Not confirmed, so nothing was started.');
  confirm(layout, items, { whole: true });
}
