/** A project check that is red before and after, with no results to compare, could hide any damage. */

import { trimMiddle } from '../../state/model/common/text.ts';
import { mention, passed } from '../../state/model/plan/check.ts';
import { openQuestions } from '../../state/model/project.ts';
import type { Evidence } from '../../state/model/proof/evidence.ts';
import type { TaskRun } from '../task/task-run.ts';
import type { GateResult } from './result.ts';

/** Asks once for each such check. The answer holds for every task of the goal. */
export function landOverRed({ ports, task }: TaskRun, evidence: Evidence): GateResult {
  const project = ports.store.project();
  const about = (subject: string) =>
    project.questions.filter((each) => each.topic === 'red' && each.subject === subject);
  const blind = evidence.checks.find(
    ({ scope, after, compared }) =>
      scope === 'project' &&
      !passed(after) &&
      !compared &&
      !about(after.command).some(({ status }) => status === 'approved'),
  )?.after;
  if (!blind) return { kind: 'pass', evidence };

  const subject = blind.command;
  const refusal = about(subject).find(({ status, task_id }) => status === 'rejected' && task_id === task.id);
  if (refusal) {
    const comment = refusal.answer ? ` Their comment: ${refusal.answer}` : '';
    const reason = `The developer wants no work to land while ${mention(blind)} is red. Make it pass.${comment}`;
    return {
      kind: 'setback',
      evidence,
      setback: { reason, ...(!blind.hidden && { command: subject, output: blind.output }) },
    };
  }
  if (openQuestions(project).some((each) => each.topic === 'red' && each.subject === subject)) return { kind: 'defer' };
  const text = `\`${subject}\` is red before and after task ${task.id}, and gives no full results to compare, so it could hide new damage. Approve to land this and later tasks over it. Reject to have the worker mend it.`;
  return {
    kind: 'ask',
    evidence,
    question: { topic: 'red', text, subject, context: blind.hidden ? undefined : trimMiddle(blind.output, 2000) },
  };
}
