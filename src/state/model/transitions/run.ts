/** The start and the end of a run, and what it learns about providers on the way. */

import type { Phase, Project, RunEnd } from '../project.ts';
import { withdrawQuestions, withRunTime } from '../project.ts';
import type { JournalEvent } from '../run/journal.ts';
import { NEW_LOOP } from '../run/loop.ts';
import type { Outage } from '../run/outage.ts';
import { outageAfter } from '../run/outage.ts';
import { withoutMerge } from '../run/saved-work.ts';
import { atRest, isFinished } from '../views/status.ts';
import type { Update } from './update.ts';
import { notice } from './update.ts';

export interface RunStart {
  now: Date;
  /** Undefined for a run that only plans. */
  in_place?: boolean;
  supervise: boolean;
  replan: boolean;
  add_steps?: number;
  announcement: Omit<Extract<JournalEvent, { type: 'run.started' }>, 'type'>;
}

export function beginRun(before: Project, start: RunStart): Update {
  // A judge that could not run gets another try before the user is asked again.
  const project = withdrawQuestions(before, ({ topic }) => topic === 'judge');
  return {
    project: {
      ...project,
      status: 'running',
      running_since: start.now.toISOString(),
      last_end: null,
      max_steps: project.max_steps === null ? null : project.max_steps + (start.add_steps ?? 0),
      loop: start.supervise ? (project.loop ?? NEW_LOOP) : start.replan ? null : project.loop,
      in_place: start.in_place ?? project.in_place,
    },
    events: [{ type: 'run.started', ...start.announcement }],
  };
}

export function enterPhase(project: Project, phase: Phase): Update {
  return { project: { ...project, phase }, events: [{ type: 'run.phase', phase }] };
}

/** `statusBefore` is the project's status before the run began. */
export function endRun(before: Project, end: RunEnd, statusBefore: Project['status'], now: Date): Update {
  // An error can leave an attempt open. The next run salvages it, and needs to know when its worker was gone.
  const project = withRunTime(withAttemptsEnded(before, now), now);
  const repair_rounds = end.kind === 'complete' ? 0 : project.repair_rounds;
  return {
    project: { ...project, repair_rounds, status: statusAfter(project, end, statusBefore), last_end: end },
    events: [{ type: 'run.ended', ...end }],
  };
}

/** Notes when a crashed run ended. `killedAt` is when its processes were gone, if that is known. */
export function recordCrash(project: Project, killedAt: Date | null, lastSavedAt: Date): Update {
  if (!project.running_since && !(killedAt && project.progress.some(({ attempt }) => attempt))) return { project };
  return { project: withRunTime(killedAt ? withAttemptsEnded(project, killedAt) : project, killedAt ?? lastSavedAt) };
}

/** The last step of recovery: the crashed run counts as paused. */
export function pauseAfterCrash(project: Project): Update {
  if (project.status !== 'running') return { project };
  return {
    project: atRest({ ...project, progress: project.progress.map(withoutMerge) }),
    events: [notice('warning', 'The last run was cut short. Its work has been recovered.')],
  };
}

export function recordOutage(
  project: Project,
  provider: string,
  refusal: Parameters<typeof outageAfter>[1],
  now: Date,
): Update {
  const earlier = project.outages[provider];
  const outage = outageAfter(earlier, refusal, now.getTime());
  if (outage === earlier) return { project };
  const { kind, message, until } = outage;
  return {
    project: { ...project, outages: { ...project.outages, [provider]: outage } },
    events: [{ type: 'provider.refused', provider, kind, message, until }],
  };
}

export function clearOutages(project: Project, isOver: (outage: Outage) => boolean): Update {
  const left = Object.entries(project.outages).filter(([, outage]) => !isOver(outage));
  if (left.length === Object.keys(project.outages).length) return { project };
  return { project: { ...project, outages: Object.fromEntries(left) } };
}

/** Gives each open attempt an end time, unless it has one. */
function withAttemptsEnded(project: Project, time: Date): Project {
  const progress = project.progress.map((each) =>
    each.attempt ? { ...each, attempt: { ended_at: time.toISOString(), ...each.attempt } } : each,
  );
  return { ...project, progress };
}

function statusAfter(project: Project, { kind }: RunEnd, before: Project['status']): Project['status'] {
  if (kind === 'complete' || kind === 'failed') return kind;
  if (kind !== 'planned') return 'paused';
  if (before === 'complete' && isFinished(project)) return 'complete';
  return project.totals.steps === 0 ? 'initialized' : 'paused';
}
