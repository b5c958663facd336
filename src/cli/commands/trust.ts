import { refuseInsideWorker } from '../../host/inside.ts';
import { confirm, describe, revoke, unconfirmed } from '../../host/setup/trust.ts';
import { canAsk, requireConsent } from '../../screens/text/ask.ts';
import { note, print } from '../../screens/text/output.ts';
import { plural } from '../../state/model/text.ts';
import { here } from '../setup.ts';

export async function trust(flags: { revoke?: boolean; yes?: boolean }): Promise<void> {
  const layout = here();
  refuseInsideWorker(layout);
  if (flags.revoke) {
    revoke(layout);
    return print('Nothing in this project counts as confirmed now');
  }
  const settings = await unconfirmed(layout);
  if (settings.length === 0) return print('Nothing here needs confirming');
  note(describe(settings));
  // In a script, running this command is the confirmation.
  await requireConsent('Use that with your stored sign-ins?', flags.yes || !canAsk());
  confirm(layout, settings);
  print(`Confirmed ${plural(settings.length, 'setting')}`);
}
