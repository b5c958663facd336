import { trimMiddle } from '../../state/model/common/text.ts';
import { REDACTED } from '../../state/model/config/redact.ts';
import { allowedLeaks } from '../../state/model/project.ts';
import { type Evidence, withNotes } from '../../state/model/proof/evidence.ts';
import { describeLeak, type Leak, leakId, REMOVE_SECRETS, secretsInText } from '../../state/model/proof/leaks.ts';
import type { TaskRun } from '../task/task-run.ts';
import { approvalOf } from './approval.ts';
import { type GateResult, PASS } from './result.ts';

const LONGEST_DIFF = 50_000;
const KEY_LINE = /[A-Za-z0-9+/]{40,}={0,2}/g;

/**
 * A change that adds a secret goes back to its worker. If it still has the secret, or no attempt is left, the user is
 * asked.
 */
export async function secrets(taskRun: TaskRun, evidence: Evidence): Promise<GateResult> {
  const all = await leaksIn(taskRun);
  if (all.length === 0) return PASS;
  const allowed = allowedLeaks(taskRun.ports.store.project());
  const leaks = all.filter((leak) => !allowed.has(leakId(leak)));
  if (leaks.length === 0)
    return { kind: 'pass', evidence: withNotes(evidence, `The developer let it hold ${listed(all)}.`) };

  const ids = leaks.map(leakId);
  const subject = ids.join(' ');
  const fault = `The change adds a secret: ${listed(leaks)}.`;
  const { failures, told_of_secrets = [] } = taskRun.saved;
  if (approvalOf(taskRun, 'secret', subject)?.status === 'rejected')
    return { kind: 'setback', setback: { reason: `${fault} The developer has refused that. ${REMOVE_SECRETS}` } };
  if (failures < taskRun.run.policy.retries && ids.some((id) => !told_of_secrets.includes(id))) {
    taskRun.save({ told_of_secrets: [...told_of_secrets, ...ids] });
    const otherwise = 'If it is a made-up value that a test needs, leave it, and the developer will be asked.';
    return { kind: 'setback', setback: { reason: `${fault} ${REMOVE_SECRETS} ${otherwise}` } };
  }
  const text = `Task ${taskRun.task.id} would commit a secret: ${listed(leaks)}. Approve only if it is made up, as for a test.`;
  return { kind: 'ask', question: { topic: 'secret', text, subject, diff: await maskedDiff(taskRun, leaks) } };
}

/** The secrets that the change adds. Any that the user's last commit already holds are not counted. */
async function leaksIn({ ports, saved }: TaskRun): Promise<Leak[]> {
  const [known, additions] = await Promise.all([ports.secrets(), ports.repository.additions(saved.change)]);
  const leaks: Leak[] = [];
  for (const [path, text] of additions)
    for (const secret of secretsInText(text, known))
      if (!(await ports.repository.isCommitted(secret.value))) leaks.push({ ...secret, path });
  const isUsers = ({ name }: Leak): number => Number(known.some((secret) => secret.name === name));
  return leaks.sort((a, b) => isUsers(b) - isUsers(a));
}

async function maskedDiff({ ports, saved }: TaskRun, leaks: readonly Leak[]): Promise<string> {
  const diff = await ports.repository.diff(saved.change, [...new Set(leaks.map(({ path }) => path))]);
  const masked = leaks.reduce((rest, { value }) => rest.replaceAll(value, REDACTED), diff);
  return trimMiddle(
    ports.redact(masked.includes('PRIVATE KEY') ? masked.replace(KEY_LINE, REDACTED) : masked),
    LONGEST_DIFF,
  );
}

/** Lists every leak, since an approval covers them all. */
function listed(leaks: readonly Leak[]): string {
  return [...new Set(leaks.map(describeLeak))].join(', ');
}
