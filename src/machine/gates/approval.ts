import { digestOf } from '../../state/model/common/digest.ts';
import { listSome, plural, trimMiddle } from '../../state/model/common/text.ts';
import { caveatsOf, type Evidence, groundsOf, proofOf, withNotes } from '../../state/model/proof/evidence.ts';
import type { Question, QuestionDraft } from '../../state/model/run/question.ts';
import type { Lane } from '../../state/model/run/saved-work.ts';
import type { Ports } from '../ports.ts';
import type { TaskRun } from '../task/task-run.ts';
import type { GateResult } from './result.ts';

const LONGEST_DIFF = 500_000;

/** A digest of a diff's lines that ignores line numbers. Without `context` it also ignores the unchanged lines. */
export function subjectOf(diff: string, { context = true } = {}): string {
  const binary = /^Binary files /m.test(diff);
  const counts = (line: string): boolean =>
    /^([+-]|diff |(new|old|deleted) )/.test(line) || (context && line.startsWith(' '));
  return digestOf(
    diff
      .split('\n')
      .filter((line) => binary || counts(line))
      .join('\n'),
  );
}

/** The user's earlier answer about this same topic and subject, if any. */
export function approvalOf(
  { ports, placement }: { ports: Pick<Ports, 'store'>; placement: Pick<Lane, 'task_id'> },
  topic: Question['topic'],
  ...subjects: string[]
): Question | undefined {
  const { questions } = ports.store.project();
  return questions.findLast(
    (each) =>
      each.task_id === placement.task_id &&
      each.topic === topic &&
      subjects.some((one) => one === each.subject || one === each.moved_subject),
  );
}

/** Asks whose edits they are, when the user has edited lines of an unfinished change in their own files. */
export function askWhoseEdits(task_id: number, { files, diff }: { files: string[]; diff: string }): QuestionDraft {
  const text = `You edited lines that task ${task_id} had written, in ${listSome(files)}. Approve to commit your edits with the task. Reject to keep those files as your own, and have the task start again.`;
  return { topic: 'adopt', text, diff, subject: subjectOf(diff) };
}

/** Passes only if the user has approved this exact diff. A diff that they have rejected fails without asking again. */
export function withApproval(
  taskRun: TaskRun,
  evidence: Evidence,
  { topic, text, diff, note }: { topic: Question['topic']; text: string; diff: string; note: string },
): GateResult {
  const subject = subjectOf(diff);
  const moved_subject = `${taskRun.saved.claim?.step} ${subjectOf(diff, { context: false })}`;
  const decision = approvalOf(taskRun, topic, subject, moved_subject);
  if (decision?.status === 'approved') return { kind: 'pass', evidence: withNotes(evidence, note) };
  if (decision?.status !== 'rejected') {
    const { summary = '', notes } = evidence;
    const review = { evidence: groundsOf(evidence), summary, caveats: caveatsOf(evidence), notes };
    const shown = trimMiddle(taskRun.ports.redact(diff), LONGEST_DIFF);
    return { kind: 'ask', question: { topic, text, subject, moved_subject, review, diff: shown } };
  }
  const comment = decision.answer ? ` Their comment: ${decision.answer}` : '';
  return { kind: 'setback', setback: { reason: `The developer has already rejected exactly this. ${text}${comment}` } };
}

/** With `--review`, the last gate is the user. */
export async function review(taskRun: TaskRun, evidence: Evidence): Promise<GateResult> {
  if (!taskRun.run.policy.review || taskRun.saved.waiver) return { kind: 'pass' };
  const diff = await taskRun.ports.repository.diff(evidence.change);
  // The user has already approved this exact diff, when a judge was in doubt or could not run.
  if ((['doubt', 'judge'] as const).some((topic) => approvalOf(taskRun, topic, subjectOf(diff))?.status === 'approved'))
    return { kind: 'pass' };
  const text = `Task ${taskRun.task.id} passed its checks (${[proofOf(evidence), groundsOf(evidence)].filter(Boolean).join(': ')}) and changes ${plural(evidence.files.length, 'file')}. Land it?`;
  return withApproval(taskRun, evidence, {
    topic: 'review',
    text,
    diff,
    note: 'The developer reviewed and approved the diff.',
  });
}
