import { randomUUID } from 'node:crypto';
import { isEmpty } from '../../state/model/change.ts';
import { uniqueChecks } from '../../state/model/check.ts';
import { type Evidence, proofOf } from '../../state/model/evidence.ts';
import { rebased, type Setback } from '../../state/model/progress.ts';
import type { Landing } from '../../state/model/project.ts';
import { listSome } from '../../state/model/text.ts';
import { applicable, mustPass, mustStayGreen } from '../gates/checks.ts';
import { commitMessage, recordLanding, resolveLanding } from '../landing.ts';
import { rateLearnings } from '../learning.ts';
import type { Committed } from '../ports.ts';
import { shelve } from '../shelf.ts';
import type { Assignment } from './assignment.ts';
import { PASS, type Ruling } from './ruling.ts';

/** Puts the change on top of all that has landed since its base. */
export async function merge(job: Assignment, _evidence: Evidence, signal: AbortSignal): Promise<Ruling> {
  const { change } = job.progress;
  const merged = await job.workspace.merge(job.ref, change, job.pane, signal);
  if (merged.kind === 'conflict') return clash(job, conflictIn(merged.files));
  if (merged.change.base !== change.base) job.update(rebased(job.progress, merged.change));
  return PASS;
}

/** Two changes can merge cleanly and still break each other, so both sides' checks run on the merged tree. */
export async function recheck(job: Assignment, evidence: Evidence, signal: AbortSignal): Promise<Ruling> {
  const { change, landings_seen } = job.progress;
  const neighbours = job.ports.store.project().plan.tasks.filter((task) => (task.landed ?? 0) > landings_seen);
  if (change.tree === evidence.change.tree && neighbours.length === 0) return PASS;

  const own = await mustPass(job, applicable(job.task.checks, evidence.files), signal);
  const theirs = applicable(uniqueChecks(neighbours.flatMap((task) => task.checks)), evidence.files);
  const project = own.setback
    ? own
    : await mustStayGreen(job, 'project', applicable(job.projectChecks(), evidence.files), signal);
  const others = project.setback ? project : await mustStayGreen(job, 'neighbour', theirs, signal);
  if (others.setback) {
    const reason = `The change passed by itself, but not together with the work that landed meanwhile. ${others.setback.reason}`;
    return clash(job, { ...others.setback, reason });
  }
  // What was seen before the change still stands; what is seen after it is now of the tree that lands.
  const latest = new Map([...own.records, ...project.records].map((record) => [record.after.command, record.after]));
  const updated = evidence.checks.map((record) => ({
    ...record,
    after: latest.get(record.after.command) ?? record.after,
  }));
  const checks = [...updated, ...others.records.filter((record) => !latest.has(record.after.command))];
  const notes = [...new Set([...evidence.notes, ...project.notes, ...others.notes])];
  return { kind: 'pass', evidence: { ...evidence, change, checks, notes } };
}

/** The intent, then git, then the result: in that order a crash at any point can be told from the record. */
export async function commit(job: Assignment, evidence: Evidence, signal: AbortSignal): Promise<Ruling> {
  const { store, panes } = job.ports;
  const { change, claim, carried } = job.progress;
  if (!claim) throw new Error(`${job.pane} reached its commit without a claim`);
  const { task_id, lane } = job.seat;
  const landing: Landing = { id: randomUUID(), task_id, lane, ...claim, proof: proofOf(evidence), change };
  store.saveVerdicts(claim.step, { evidence, setback: null });

  if (!job.run.policy.commit && job.workspace.kind === 'worktree')
    throw new Error('Uncommitted work would be lost in a worktree');
  const wanted = job.run.policy.commit && !isEmpty(change);
  const result = wanted ? await commitWithIntent(job, landing, signal) : ({ kind: 'committed', commit: null } as const);
  if (result.kind !== 'committed') {
    store.save({ ...store.project(), landing: null });
    return refused(job, result);
  }
  recordLanding(job.ports, landing, result.commit);
  rateLearnings(job.ports, carried, true);
  panes.say(
    job.pane,
    `Done${job.task.proof ? `, ${job.task.proof}` : ''}${result.commit ? `: ${result.commit.slice(0, 7)}` : ''}`,
  );
  const { branch } = store.project();
  if (branch && job.workspace.kind === 'worktree') await job.ports.repository.follow(branch);
  return PASS;
}

async function commitWithIntent(job: Assignment, landing: Landing, signal: AbortSignal): Promise<Committed> {
  const { store } = job.ports;
  store.save({ ...store.project(), landing });
  try {
    return await job.workspace.commit(landing.change, commitMessage(job.task, landing), job.pane, signal);
  } catch (error) {
    await resolveLanding(job.ports);
    throw error;
  }
}

async function refused(job: Assignment, result: Exclude<Committed, { kind: 'committed' }>): Promise<Ruling> {
  if (result.kind === 'rejected') {
    const setback = {
      reason: "The repository's commit hook rejected the change.",
      command: 'git commit',
      output: result.output,
    };
    return { kind: 'setback', setback };
  }
  if (job.workspace.kind === 'worktree') return clash(job, conflictIn(result.files));
  await shelve(job.ports, job.progress);
  const message = `Task ${job.seat.task_id} passed its checks, but conflicts with your uncommitted changes in ${listSome(result.files)}, so it is shelved. Commit yours or \`git stash -u -- FILES\`, then: cloop run`;
  return { kind: 'halt', end: { kind: 'needs_user', message } };
}

function conflictIn(files: readonly string[]): Setback {
  return { reason: `The change conflicts with work that landed meanwhile, in ${listSome(files)}.` };
}

async function clash(job: Assignment, setback: Setback): Promise<Ruling> {
  return { kind: 'clash', setback: { ...setback, diff: await job.earlierDiff(job.progress.change) } };
}
