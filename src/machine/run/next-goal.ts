import { oneLine, plural } from '../../state/model/common/text.ts';
import { type Project, type RunEnd, successorOf, withRunTime } from '../../state/model/project.ts';
import { NEW_LOOP } from '../../state/model/run/loop.ts';
import { costOf, summarize } from '../../state/model/views/summary.ts';
import { deliver } from '../landing/delivery.ts';
import type { Halting } from './chart.ts';
import type { RunScope } from './scope.ts';

/** Archives a goal that is complete, and takes the first one off the queue. Work that waits to land ends the run instead. */
export async function startNextGoal(run: RunScope, end: RunEnd): Promise<Halting> {
  const { store, now, isAttended } = run.ports;
  if ((await deliver(run.ports)).obstacle !== null) return { halt: end };
  const finished = { ...withRunTime(store.project(), now()), status: 'complete', last_end: end } as const;
  const [goal, ...queue] = finished.queue ?? [];
  if (goal === undefined) return { halt: end };

  const skip_clarify = finished.skip_clarify || !isAttended();
  const outcome = { goal: finished.goal, outcome: `${end.message}${leftToRead(finished)}`, cost: costOf(finished) };
  run.leaveGoal(finished);
  store.archive(
    {
      ...successorOf(finished, { ...finished, goal, spec: null, skip_clarify }, now()),
      queue,
      goals_before: [...(finished.goals_before ?? []), outcome],
      loop: run.policy.supervise ? NEW_LOOP : null,
      in_place: finished.in_place,
      status: 'running',
      running_since: now().toISOString(),
    },
    finished,
  );
  store.note({ type: 'notice', level: 'info', message: `${end.message} The next goal: ${oneLine(goal, 200)}` });
  return {};
}

function leftToRead(project: Project): string {
  const { unproven, caveats } = summarize(project);
  const unverified = unproven.filter(({ task }) => task.status === 'done').length;
  const news = [
    unverified > 0 && `${plural(unverified, 'task')} unverified`,
    caveats.length > 0 && plural(caveats.length, 'caveat'),
  ].filter(Boolean);
  return news.length > 0 ? ` It has ${news.join(' and ')}, which \`cloop report --all\` shows.` : '';
}
