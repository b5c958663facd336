import { describe, unconfirmed } from '../../host/services/trust/index.ts';
import { confirm, revoke } from '../../host/services/trust/record.ts';
import { refuseInsideWorker } from '../../host/transport/worker-guard.ts';
import { canAsk, requireConsent } from '../../screens/text/ask.ts';
import { note, print } from '../../screens/text/output.ts';
import { currentLayout } from '../project.ts';

export async function trust(flags: { revoke?: boolean; yes?: boolean }): Promise<void> {
  const layout = currentLayout();
  refuseInsideWorker(layout);
  if (flags.revoke) {
    revoke(layout);
    return print('Nothing in this project counts as confirmed now');
  }
  const items = await unconfirmed(layout);
  if (items.length === 0) return print('Nothing here needs confirming');
  note(describe(items));
  // In a script, running this command is the confirmation.
  await requireConsent('Use all of that?', flags.yes || !canAsk());
  confirm(layout, items, { whole: true });
  print('Confirmed. A value that changes is asked about again');
}
