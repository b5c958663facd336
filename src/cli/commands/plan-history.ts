import { printListing } from '../../screens/text/listing.ts';
import { note, print, printJson } from '../../screens/text/output.ts';
import { planDiffLines } from '../../screens/text/plan-diff.ts';
import { formatTime, oneLine } from '../../state/model/common/text.ts';
import { diffPlans } from '../../state/model/plan/diff.ts';
import { type JsonFlag, readCurrent, sendAndPrint } from '../project.ts';

export const rollback = (version: number): Promise<void> => sendAndPrint({ type: 'plan.restore', version });
export const undo = (): Promise<void> => sendAndPrint({ type: 'plan.undo' });
export const redo = (): Promise<void> => sendAndPrint({ type: 'plan.redo' });

export function history(version: number | undefined, { json }: JsonFlag): void {
  const { records } = readCurrent();
  if (version !== undefined) printJson(records.snapshot(version));
  else
    printListing(records.history(), {
      json,
      row: ({ version, time, author, reason }) => [`v${version}`, formatTime(time), oneLine(author), oneLine(reason)],
      none: 'The plan has no history yet.',
    });
}

export function diff(from: number | undefined, to: number | undefined, { json }: JsonFlag): void {
  const { project, records } = readCurrent();
  const after = to ?? project.plan.version;
  const before = from ?? Math.max(0, after - 1);
  const difference = diffPlans(records.snapshot(before), records.snapshot(after));
  const lines = planDiffLines(difference);
  if (json) printJson({ from: before, to: after, ...difference });
  else if (lines.length > 0) print(...lines);
  else note(`v${before} and v${after} hold the same plan.`);
}
