/** What model calls use. It is saved while they run, so that a crash forgets none of it. */

import type { Task } from '../plan/task.ts';
import type { Project } from '../project.ts';
import { charge, findSavedWork, patchSavedWork } from '../project.ts';
import type { JournalEvent } from '../run/journal.ts';
import type { Lane } from '../run/saved-work.ts';
import type { Usage } from '../run/usage.ts';
import { NO_USAGE, tokensOf } from '../run/usage.ts';
import type { Update } from './update.ts';

type Request = NonNullable<Project['requests']>[number];

/** Where the running total of a call is kept: with a lane's attempt, or with an open request to a supervisor. */
export type Spender = { lane: Lane } | { request_id: string };

export interface Spending {
  spender: Spender;
  /** The task that the cost counts towards. */
  owner?: Pick<Task, 'id' | 'serial'>;
  /** What has been used since the last time. */
  added: Usage;
  total: { usage: Usage; model?: string };
  /** The call is over, so the save that records its end follows at once. */
  final: boolean;
}

/** Charges the project, the day and the task, and keeps the call's running total. */
export function recordSpending(before: Project, { spender, owner, added, total, final }: Spending, now: Date): Update {
  const project = charge(before, added, now, owner);
  if ('request_id' in spender) {
    const requests = project.requests?.map((each) => (each.id === spender.request_id ? { ...each, ...total } : each));
    return { project: { ...project, requests }, deferred: final };
  }
  const attempt = findSavedWork(project, spender.lane)?.attempt;
  return {
    project: attempt ? patchSavedWork(project, spender.lane, { attempt: { ...attempt, spent: total } }) : project,
    deferred: final,
  };
}

export function openRequest(project: Project, request: Omit<Request, 'usage'>): Update {
  const requests = [...(project.requests ?? []), { ...request, usage: NO_USAGE }];
  return { project: { ...project, requests }, deferred: true };
}

/** A request that was `cut_short` before it had used anything leaves no trace in the journal. */
export function closeRequest(project: Project, id: string, outcome: 'replied' | 'refused' | 'cut_short'): Update {
  const { requests = [] } = project;
  const closed = requests.filter((each) => each.id === id && (outcome !== 'cut_short' || hasUsed(each)));
  return {
    project: { ...project, requests: requests.filter((each) => each.id !== id) },
    events: closed.map((request) => replied(request, outcome === 'refused')),
  };
}

/** Closes the requests that were open when a host died. */
export function closeAbandonedRequests(project: Project): Update {
  const { requests = [] } = project;
  if (requests.length === 0) return { project };
  return {
    project: { ...project, requests: [] },
    events: requests.filter(hasUsed).map((request) => replied(request, false)),
  };
}

function hasUsed({ usage }: Request): boolean {
  return tokensOf(usage) + usage.cost_usd + usage.unpriced > 0;
}

function replied({ purpose, provider, model, usage }: Request, refused: boolean): JournalEvent {
  return { type: 'supervisor.replied', purpose, provider, model, usage, refused };
}
