import { listSome, trimMiddle } from '../../state/model/common/text.ts';
import { commitMessage } from '../../state/model/formats/commit-message.ts';
import { causeIn, uniqueChecks } from '../../state/model/plan/check.ts';
import type { LandingIntent } from '../../state/model/project.ts';
import { isEmpty } from '../../state/model/proof/change.ts';
import { caveatsOf, type Evidence, groundsOf, proofOf, withNotes } from '../../state/model/proof/evidence.ts';
import { type Setback, withoutMerge } from '../../state/model/run/saved-work.ts';
import { beginLanding, cancelLanding, finishLanding } from '../../state/model/transitions/landing.ts';
import { applicable, type Findings, mustPass, mustStayGreen } from '../gates/checks.ts';
import { landOverRed } from '../gates/red-checks.ts';
import { type GateResult, PASS, RECHECK } from '../gates/result.ts';
import { secrets } from '../gates/secrets.ts';
import type { Committed } from '../ports.ts';
import { rateLearnings } from '../supervisor/learning.ts';
import type { TaskRun } from '../task/task-run.ts';
import { deliver } from './delivery.ts';
import { resolveLanding, trailersOf } from './record.ts';
import { shelve } from './shelf.ts';
import { mergeInQueue, ticketOf } from './stack.ts';

const MOST_REWRITES = 2;

const REFUSALS = {
  message: [
    'refuses its message',
    (id: number) =>
      `Set commit.style to conventional or plain, or word the subject yourself: cloop task edit ${id} --title "…".`,
  ],
  branch: ['refuses commits on this branch', () => 'Switch to a branch that it allows.'],
  broken: ['cannot run', () => 'Install what it needs.'],
} as const;

/** Puts the change on top of all that has landed since its base, and of all that is ahead of it in the queue. */
export async function merge(taskRun: TaskRun, _evidence: Evidence, signal: AbortSignal): Promise<GateResult> {
  if (taskRun.areGatesStale()) return { kind: 'staleGates' };
  const merged = await mergeInQueue(taskRun, signal);
  return merged.kind === 'conflict'
    ? onceCertain(taskRun, await mergeConflict(taskRun, conflictIn(merged.files)), signal)
    : PASS;
}

export async function recheck(taskRun: TaskRun, evidence: Evidence, signal: AbortSignal): Promise<GateResult> {
  const ticket = ticketOf(taskRun);
  const gateResult = await ticket.unlessStale(signal, (each) => checkMerged(taskRun, evidence, each));
  if (!gateResult || gateResult.kind === 'recheck') return RECHECK;
  if (gateResult.kind !== 'pass') return onceCertain(taskRun, gateResult, signal);
  ticket.pass();
  // A stacked change keeps its earlier evidence for now, since the tree that lands is known only at its turn.
  return ticket.isStacked ? PASS : gateResult;
}

/**
 * Waits until the change is first in the queue. A stacked change is then merged again, which changes nothing if all
 * those ahead have landed.
 */
export async function awaitTurn(taskRun: TaskRun, signal: AbortSignal): Promise<GateResult> {
  const ticket = ticketOf(taskRun);
  const ahead = ticket.ahead.map(({ task }) => `#${task.id}`);
  if (ahead.length > 0) taskRun.show({ activity: `Next to land after ${listSome(ahead, 3)}` });
  await ticket.turn(signal);
  return ticket.isStacked ? RECHECK : PASS;
}

/** Holds back an objection that depends on changes ahead in the queue. It stands only if they all land. */
async function onceCertain(taskRun: TaskRun, objection: GateResult, signal: AbortSignal): Promise<GateResult> {
  return (await ticketOf(taskRun).dropAndSeeThrough(signal)) ? objection : RECHECK;
}

/** Two changes can merge cleanly and still break each other, so both sides' checks run on the merged tree. */
async function checkMerged(taskRun: TaskRun, evidence: Evidence, signal: AbortSignal): Promise<GateResult> {
  const { change, landings_seen, waiver } = taskRun.saved;
  if (waiver?.of === 'checks') return secrets(taskRun, evidence);
  const landed = taskRun.ports.store.project().plan.tasks.filter((task) => (task.landed ?? 0) > landings_seen);
  const neighbours = [...landed, ...ticketOf(taskRun).ahead.map(({ task }) => task)];
  if (change.tree === evidence.change.tree && neighbours.length === 0) return PASS;

  const own = await mustPass(taskRun, applicable(taskRun.task.checks, evidence.files), signal);
  const theirs = applicable(uniqueChecks(neighbours.flatMap((task) => task.checks)), evidence.files);
  const goesOn = ({ setback, edited }: Findings): boolean => !setback && !edited;
  const project = goesOn(own)
    ? await mustStayGreen(taskRun, 'project', applicable(taskRun.projectChecks(), evidence.files), signal)
    : own;
  const others = goesOn(project) ? await mustStayGreen(taskRun, 'neighbour', theirs, signal) : project;
  if (others.edited) return RECHECK;
  if (others.setback) {
    const { setback } = others;
    if (change.base === evidence.change.base && neighbours.length === 0)
      return {
        kind: 'setback',
        setback: {
          ...setback,
          reason: `The change passed, but not once a commit hook had edited it. ${setback.reason}`,
        },
      };
    const reason = `The change passed by itself, but not together with the work that landed meanwhile. ${setback.reason}`;
    return mergeConflict(taskRun, { ...setback, reason });
  }
  // A hook or a check may have written a secret since the gates ran.
  const leak = await secrets(taskRun, evidence);
  if (leak.kind !== 'pass') return leak;
  // Keep each check's result on the base, and replace its result on the change with that on the merged tree.
  const latest = new Map([...own.records, ...project.records].map((record) => [record.after.command, record]));
  const updated = evidence.checks.map((record) => {
    const { after, compared, flaky } = latest.get(record.after.command) ?? record;
    return { ...record, after, compared, flaky: record.flaky || flaky };
  });
  const checks = [...updated, ...others.records.filter((record) => !latest.has(record.after.command))];
  return landOverRed(taskRun, withNotes({ ...evidence, change, checks }, ...project.notes, ...others.notes));
}

/** Saves the intent, commits, and saves the result, in that order, so that recovery can tell how far a crash got. */
export async function commit(taskRun: TaskRun, evidence: Evidence, signal: AbortSignal): Promise<GateResult> {
  const { store, panes } = taskRun.ports;
  const { change, claim, carried } = taskRun.saved;
  if (!claim) throw new Error(`${taskRun.pane} reached its commit without a claim`);
  const { task_id, lane } = taskRun.placement;
  const landing: LandingIntent = {
    id: taskRun.landingId,
    task_id,
    lane,
    ...claim,
    proof: proofOf(evidence),
    evidence: groundsOf(evidence),
    caveats: caveatsOf(evidence),
    change,
  };
  store.saveVerdicts(claim.step, { evidence, setback: null });

  // In place and without commits, the change is already in the user's files.
  const { commit: commits, in_place } = taskRun.run.policy;
  const wanted = (commits || !in_place) && !isEmpty(change);
  const result = wanted
    ? await commitWithIntent(taskRun, landing, evidence, signal)
    : ({ kind: 'committed', commit: null } as const);
  if (result.kind !== 'committed') {
    store.update(cancelLanding);
    return notCommitted(taskRun, result);
  }
  store.update(finishLanding, landing, result.commit, taskRun.ports.now());
  rateLearnings(taskRun.ports, carried, true);
  panes.say(
    taskRun.pane,
    `Done${taskRun.task.proof ? `, ${taskRun.task.proof}` : ''}${result.commit ? `: ${result.commit.slice(0, 7)}` : ''}`,
  );
  if (!in_place) await deliver(taskRun.ports);
  taskRun.ticket?.leave('landed');
  return PASS;
}

async function commitWithIntent(
  taskRun: TaskRun,
  landing: LandingIntent,
  { files }: Evidence,
  signal: AbortSignal,
): Promise<Committed> {
  const { store } = taskRun.ports;
  const details = {
    title: taskRun.task.title,
    files,
    conventional: await taskRun.run.conventional(),
    trailers: trailersOf(landing),
  };
  const commitWith = (summary: string): Promise<Committed> =>
    taskRun.workspace.files.commit(
      taskRun.ref,
      landing.change,
      commitMessage({ ...details, summary }),
      taskRun.pane,
      signal,
    );
  // Last chance to hear a remark: once the intent is saved, remarks are refused.
  if (taskRun.hasUnheardRemark) return { kind: 'outdated' };
  store.update(beginLanding, landing);
  try {
    const result = await commitWith(landing.summary);
    // If a hook refuses the message, try again without the worker's summary, which the user cannot edit.
    const mayBeSummary = result.kind === 'refused' && result.cause === 'message' && landing.summary !== '';
    return mayBeSummary ? await commitWith('') : result;
  } catch (error) {
    await resolveLanding(taskRun.ports);
    throw error;
  }
}

async function notCommitted(taskRun: TaskRun, result: Exclude<Committed, { kind: 'committed' }>): Promise<GateResult> {
  const { task_id } = taskRun.placement;
  const halt = (message: string): GateResult => ({ kind: 'halt', end: { kind: 'needs_user', message } });
  const rejection = (reason: string, output: string): GateResult => ({
    kind: 'setback',
    setback: { reason, command: 'git commit', output },
  });
  switch (result.kind) {
    case 'outdated':
      return RECHECK;
    case 'rewritten':
      taskRun.save({ change: result.change });
      if (++taskRun.rewrites > MOST_REWRITES)
        return rejection("The repository's commit hook keeps editing the change.", result.output);
      taskRun.ports.panes.say(taskRun.pane, 'A commit hook edited the change, so it is checked again');
      return RECHECK;
    case 'rejected':
      return rejection(
        `The repository's commit hook rejected the change (${causeIn(result) || 'it gave no reason'}).`,
        result.output,
      );
    case 'refused': {
      const [what, remedy] = REFUSALS[result.cause];
      const said = trimMiddle(result.output, 2000);
      return halt(
        [`Task ${task_id} passed its checks, but a commit hook ${what}.`, said, `${remedy(task_id)} Then: cloop run`]
          .filter(Boolean)
          .join('\n'),
      );
    }
    case 'conflict':
      await shelve(taskRun.ports, taskRun.saved);
      return halt(
        `Task ${task_id} passed its checks, but conflicts with your uncommitted changes in ${listSome(result.files)}, so it is shelved. Commit yours or \`git stash -u -- FILES\`, then: cloop run`,
      );
  }
}

function conflictIn(files: readonly string[]): Setback {
  return { reason: `The change conflicts with work that landed meanwhile, in ${listSome(files)}.` };
}

async function mergeConflict(taskRun: TaskRun, setback: Setback): Promise<GateResult> {
  return {
    kind: 'mergeConflict',
    setback: { ...setback, diff: await taskRun.earlierDiff(withoutMerge(taskRun.saved).change) },
  };
}
