/** Plan edits that the supervisor drafts. Each is shown before it is applied. */
import type { DraftRequest } from '../../machine/protocol.ts';
import { canAsk } from '../../screens/text/ask.ts';
import { note } from '../../screens/text/output.ts';
import { invalid } from '../../state/model/common/errors.ts';
import { sendSlow } from '../project.ts';
import { type Consent, offer } from '../proposals.ts';

type Flags = Consent & { reason?: string };

export const split = (task_id: number, flags: Flags): Promise<void> =>
  draft({ kind: 'split', task_id, reason: flags.reason ?? '' }, flags);
export const decompose = (task_id: number, flags: Flags): Promise<void> =>
  draft({ kind: 'decompose', task_id, reason: flags.reason ?? '' }, flags);
export const merge = (task_ids: number[], flags: Flags): Promise<void> => draft({ kind: 'merge', task_ids }, flags);
export const reorder = (flags: Flags): Promise<void> => draft({ kind: 'reorder' }, flags);

export async function draft(request: DraftRequest, consent: Consent): Promise<void> {
  if (!canAsk() && !consent.auto && !consent.yes && !consent.dryRun) {
    const asTyped = request.kind === 'add' ? ', or --no-ai to add it as typed' : '';
    throw invalid(
      `There is no terminal to confirm the draft in. Add --yes to accept it, --dry-run to only see it${asTyped}.`,
    );
  }
  note('Asking the supervisor…');
  if (!(await offer(await sendSlow({ type: 'plan.draft', request }), consent))) note('Nothing was changed.');
}
