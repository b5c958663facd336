/** Shows the plan changes that the supervisor proposes or has made. */
import type { Revised } from '../machine/protocol.ts';
import { canAsk, confirm } from '../screens/text/ask.ts';
import { note, print } from '../screens/text/output.ts';
import { planDiffLines } from '../screens/text/plan-diff.ts';
import { listSome, plainText } from '../state/model/common/text.ts';
import type { Proposal } from '../state/model/plan/changes.ts';
import { diffPlans } from '../state/model/plan/diff.ts';
import { previewOf } from '../state/model/plan/edit-effects.ts';
import { readCurrent, sendAndPrint } from './project.ts';

export interface Consent {
  auto?: boolean;
  yes?: boolean;
  dryRun?: boolean;
}

/** Shows a proposal and applies it if the user agrees. Returns whether it was applied. */
export async function offer(proposal: Proposal, { auto, yes, dryRun }: Consent): Promise<boolean> {
  const edit = { type: 'plan.change', ...proposal } as const;
  const { diff, restarted, stopped } = previewOf(readCurrent().project, edit);
  print(...planDiffLines(diff));
  if (restarted.length + stopped.length > 0)
    note(`This stops the work in progress on ${listSome([...restarted, ...stopped])}.`);
  const agreed = !dryRun && (auto || yes || (canAsk() && (await confirm('Apply this?'))));
  if (agreed) await sendAndPrint(edit);
  return Boolean(agreed);
}

export function showRevision({ message, versions }: Revised): void {
  print(plainText(message));
  if (!versions) return;
  const { records } = readCurrent();
  print('', ...planDiffLines(diffPlans(records.snapshot(versions[0]), records.snapshot(versions[1]))));
  note(`To go back: cloop plan rollback ${versions[0]}`);
}
