import { readInput } from '../../host/services/files.ts';
import { note } from '../../screens/text/output.ts';
import { EXIT } from '../exit.ts';
import { sendSlow } from '../project.ts';
import { type Consent, offer, showRevision } from '../proposals.ts';

export async function amend(words: string[], consent: Consent): Promise<void> {
  const typed = words.join(' ');
  const result = await sendSlow({ type: 'plan.amend', text: typed === '-' ? await readInput('-') : typed });
  showRevision(result);
  if (result.offer && !(await offer(result.offer, consent)))
    note('This is only an offer. To take it: cloop plan amend yes');
}

export async function critique(): Promise<void> {
  showRevision(await sendSlow({ type: 'plan.critique' }));
}

export async function checks(): Promise<void> {
  showRevision(await sendSlow({ type: 'plan.write_checks' }));
}

export async function debate(flags: { with: string; maxRounds: number }): Promise<number> {
  const result = await sendSlow({ type: 'plan.debate', with: flags.with, rounds: flags.maxRounds });
  showRevision(result);
  return result.approved ? EXIT.ok : EXIT.paused;
}
