/** The reasons for supervisor mode to stop before it chooses another action. */

import { oneLine } from '../../state/model/common/text.ts';
import { findTask, type RunEnd } from '../../state/model/project.ts';
import { loopOf, outcomeOf, recentFailures } from '../../state/model/run/iterations.ts';
import type { Iteration } from '../../state/model/run/loop.ts';
import { markFailuresReported } from '../../state/model/transitions/supervisor.ts';
import { endForFailureStreak, paused } from '../run/endings.ts';
import type { RunScope } from '../run/scope.ts';

const SAME_FAILURES = 3;

/** Ends the run if the same action keeps failing, or task after task does. The same failures stop it only once. */
export function endForFailures({ ports: { store }, policy }: RunScope): RunEnd | null {
  const failures = recentFailures(store.project(), loopOf(store.project()));
  const last = failures.at(-1);
  if (!last) return null;
  const keyOf = ({ action, subject }: Iteration): string => `${action} ${oneLine(subject).toLowerCase()}`.trim();
  const repeats = failures.filter((each) => keyOf(each) === keyOf(last)).length;
  const tasks = failures.filter(({ task_id }) => task_id !== null).length;
  if (repeats < SAME_FAILURES && tasks < policy.max_failures) return null;
  store.update(markFailuresReported, last.number);
  if (repeats < SAME_FAILURES) return endForFailureStreak(tasks);
  return paused(
    `The same action failed ${repeats} times (${oneLine(keyOf(last), 100)}). Steer it in .cloop/checkpoint.md`,
  );
}

export function endForNewTool({ ports: { store }, policy, startedAt }: RunScope): RunEnd | null {
  const project = store.project();
  const last = loopOf(project).log.at(-1);
  if (!policy.exit_on_new_tools || last?.action !== 'delegate_tools') return null;
  const finished = findTask(project, last.task_id ?? 0)?.finished_at ?? '';
  const isNew = outcomeOf(project, last).status === 'succeeded' && finished >= startedAt.toISOString();
  return isNew ? { ...paused('A new tool was installed'), code: policy.new_tools_exit_code } : null;
}
