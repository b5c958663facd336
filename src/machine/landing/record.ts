import {
  dropSavedWork,
  findTask,
  type LandingIntent,
  type Project,
  patchTask,
  withdrawQuestions,
} from '../../state/model/project.ts';
import { isEmpty } from '../../state/model/proof/change.ts';
import type { Ports } from '../ports.ts';

const trailerOf = (landing: LandingIntent): string => `Cloop-Landing: ${landing.id}`;

export function trailersOf(landing: LandingIntent): string[] {
  return [`Cloop-Task: ${landing.task_id}`, `Cloop-Proof: ${landing.proof}`, trailerOf(landing)];
}

/** The only way in which work makes a task done. */
export function recordLanding(
  { store, now }: Pick<Ports, 'store' | 'now'>,
  landing: LandingIntent,
  commit: string | null,
): void {
  const { task_id, change, summary, step } = landing;
  const before = store.project();
  const task = findTask(before, task_id);
  const proof = task?.kind === 'build' ? landing.proof : null;
  const landed = before.counters.landing + 1;
  const fresh = {
    proof,
    earned: proof,
    evidence: landing.evidence ?? null,
    proof_step: step,
    result: summary,
    commit,
    landed,
    change,
    caveats: landing.caveats ?? [],
  };
  // A second look that finds nothing to do leaves the first landing as it was.
  const earlier = isEmpty(change) ? task?.earlier : null;
  const done = { status: 'done', ...(earlier ? { ...earlier, earned: earlier.proof, earlier: null } : fresh) } as const;
  const cleared = { note: null, failure_output: null, race: [], lost: [], finished_at: now().toISOString() };
  let project: Project = { ...before, landing: null, counters: { ...before.counters, landing: landed } };
  project = patchTask(dropSavedWork(project, landing), task_id, () => ({ ...done, ...cleared }));
  project = withdrawQuestions(project, (question) => question.task_id === task_id);
  store.save(project, { type: 'task.done', task_id, title: task?.title ?? '', proof: done.proof, commit: done.commit });
}

/** Finishes a landing that was cut short: it happened if, and only if, git holds a commit with its trailer. */
export async function resolveLanding(ports: Pick<Ports, 'store' | 'now' | 'repository'>): Promise<void> {
  const { landing, branch } = ports.store.project();
  if (!landing) return;
  const found = await ports.repository.findLanding(trailerOf(landing), branch);
  if (found) recordLanding(ports, landing, found.commit);
  else ports.store.save({ ...ports.store.project(), landing: null });
}
