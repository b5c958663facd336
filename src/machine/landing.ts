import { failed } from '../state/model/errors.ts';
import {
  dropProgress,
  findTask,
  type Landing,
  type Project,
  patchTask,
  withdrawQuestions,
} from '../state/model/project.ts';
import type { Task } from '../state/model/task.ts';
import { oneLine, plainText, trimMiddle } from '../state/model/text.ts';
import type { Ports } from './ports.ts';

const trailerOf = (landing: Landing): string => `Cloop-Landing: ${landing.id}`;

export function commitMessage(task: Task, landing: Landing): string {
  const trailers = [`Cloop-Task: ${task.id}`, `Cloop-Proof: ${landing.proof}`, trailerOf(landing)];
  const body = trimMiddle(plainText(landing.summary).trim(), 2000);
  return `${[oneLine(task.title, 100), body, trailers.join('\n')].filter(Boolean).join('\n\n')}\n`;
}

/** The only way in which work makes a task done. */
export function recordLanding(
  { store, now }: Pick<Ports, 'store' | 'now'>,
  landing: Landing,
  commit: string | null,
): void {
  const { task_id, change, summary, step } = landing;
  const before = store.project();
  const proof = findTask(before, task_id)?.kind === 'build' ? landing.proof : null;
  const landed = before.counters.landing + 1;
  const done = {
    status: 'done',
    proof,
    earned: proof,
    proof_step: step,
    result: summary,
    commit,
    landed,
    change,
  } as const;
  const cleared = { note: null, guidance: null, race: [], lost: [], finished_at: now().toISOString() };
  let project: Project = { ...before, landing: null, counters: { ...before.counters, landing: landed } };
  project = patchTask(dropProgress(project, landing), task_id, () => ({ ...done, ...cleared }));
  project = withdrawQuestions(project, (question) => question.task_id === task_id);
  store.save(project, { type: 'task.done', task_id, title: findTask(project, task_id)?.title ?? '', proof, commit });
}

/** Finishes a landing that was cut short: it happened if, and only if, git holds a commit with its trailer. */
export async function resolveLanding(ports: Pick<Ports, 'store' | 'now' | 'repository'>): Promise<void> {
  const { landing, branch } = ports.store.project();
  if (!landing) return;
  const commit = await ports.repository.findCommit(trailerOf(landing), branch);
  if (commit) recordLanding(ports, landing, commit);
  else ports.store.save({ ...ports.store.project(), landing: null });
}

/** Brings the user's branch up to the run's, and says whether finished work still waits there. */
export async function hasUnlandedWork({ store, repository }: Pick<Ports, 'store' | 'repository'>): Promise<boolean> {
  const { branch } = store.project();
  return branch !== null && (await repository.follow(branch)).waiting > 0;
}

export async function requireLanded(ports: Pick<Ports, 'store' | 'repository'>): Promise<void> {
  if (await hasUnlandedWork(ports))
    throw failed(`Finished work still waits on ${ports.store.project().branch}. Bring it over first: cloop land`);
}
