import { digestOf } from '../../state/model/digest.ts';
import { type Evidence, groundsOf, proofOf, withNotes } from '../../state/model/evidence.ts';
import type { Lane } from '../../state/model/progress.ts';
import type { Question, QuestionDraft } from '../../state/model/question.ts';
import { listSome, plural, trimMiddle } from '../../state/model/text.ts';
import type { Ports } from '../ports.ts';
import type { Assignment } from '../task/assignment.ts';
import type { Ruling } from '../task/ruling.ts';

const LONGEST_DIFF = 200_000;

/** Names a diff by its lines and not by their numbers, so that an approval outlives a move to a newer base. */
export function subjectOf(diff: string): string {
  const binary = /^Binary files /m.test(diff);
  const lines = diff.split('\n').filter((line) => binary || /^([ +-]|diff |(new|old|deleted) )/.test(line));
  return digestOf(lines.join('\n'));
}

/** What the user has already said about exactly this. */
export function approvalOf(
  { ports, seat }: { ports: Pick<Ports, 'store'>; seat: Pick<Lane, 'task_id'> },
  topic: Question['topic'],
  subject: string,
): Question | undefined {
  const { questions } = ports.store.project();
  return questions.findLast(
    (each) => each.task_id === seat.task_id && each.topic === topic && each.subject === subject,
  );
}

/** For lines of an unfinished change that the user has edited in their own files. */
export function askWhoseEdits(task_id: number, { files, diff }: { files: string[]; diff: string }): QuestionDraft {
  const text = `You edited lines that task ${task_id} had written, in ${listSome(files)}. Approve to commit your edits with the task. Reject to keep those files as your own, and have the task start again.`;
  return { topic: 'adopt', text, diff, subject: subjectOf(diff) };
}

/** Passes only with the user's approval of this very diff. One they have rejected fails without asking them again. */
export function withApproval(
  job: Assignment,
  evidence: Evidence,
  { topic, text, diff, note }: { topic: Question['topic']; text: string; diff: string; note: string },
): Ruling {
  const subject = subjectOf(diff);
  const decision = approvalOf(job, topic, subject);
  if (decision?.status === 'approved') return { kind: 'pass', evidence: withNotes(evidence, note) };
  if (decision?.status !== 'rejected')
    return { kind: 'ask', question: { topic, text, subject, diff: trimMiddle(job.ports.redact(diff), LONGEST_DIFF) } };
  const comment = decision.answer ? ` Their comment: ${decision.answer}` : '';
  return { kind: 'setback', setback: { reason: `The developer has already rejected exactly this. ${text}${comment}` } };
}

/** With `--review`, the last gate is the user. */
export async function review(job: Assignment, evidence: Evidence): Promise<Ruling> {
  if (!job.run.policy.review) return { kind: 'pass' };
  const diff = await job.ports.repository.diff(evidence.change);
  const text = `Task ${job.task.id} passed its checks (${[proofOf(evidence), groundsOf(evidence)].filter(Boolean).join(': ')}) and changes ${plural(evidence.files.length, 'file')}. Land it?`;
  return withApproval(job, evidence, {
    topic: 'review',
    text,
    diff,
    note: 'The developer reviewed and approved the diff.',
  });
}
