import type { Progress } from '../state/model/progress.ts';
import { findTask, patchProgress } from '../state/model/project.ts';
import { atRest } from '../state/model/status.ts';
import { NO_USAGE } from '../state/model/usage.ts';
import { resolveLanding } from './landing.ts';
import type { Ports } from './ports.ts';
import { refOf } from './shelf.ts';

export type RecoveryPorts = Pick<Ports, 'store' | 'repository' | 'sweep' | 'now'>;

/** Brings the record in line with the world after a run that was cut short. It can itself be cut short and repeated. */
export async function recover(ports: RecoveryPorts): Promise<void> {
  const { store, repository } = ports;
  const endedAt = await ports.sweep();
  if (store.project().progress.some(({ attempt, place }) => attempt && place === 'checkout'))
    store.undoSettings(endedAt);
  await repository.recover();
  await resolveLanding(ports);
  for (const progress of store.project().progress) await salvage(ports, progress, endedAt);

  const project = store.project();
  if (project.status !== 'running') return;
  store.save(atRest(project), {
    type: 'notice',
    level: 'warning',
    message: 'The last run was cut short. Its work has been recovered.',
  });
}

async function salvage({ store, repository }: RecoveryPorts, progress: Progress, endedAt: Date | null): Promise<void> {
  if (!progress.attempt) return;
  const { step, worker, mark, started_at } = progress.attempt;
  const { change, notes } = await repository.salvage(refOf(store.project(), progress), mark, endedAt);
  const project = patchProgress(store.project(), progress, { change, attempt: null });
  const task = findTask(project, progress.task_id);
  store.save(
    project,
    {
      type: 'step.ended',
      task_id: progress.task_id,
      title: task?.title ?? '',
      step,
      attempt: (task?.attempts ?? 0) + 1,
      worker,
      outcome: 'stopped',
      output: 'The host died during this attempt.',
      exit_code: null,
      duration_ms: Math.max(0, (endedAt?.getTime() ?? 0) - Date.parse(started_at)),
      usage: NO_USAGE,
    },
    ...notes.map((message) => ({ type: 'notice', level: 'warning', message }) as const),
  );
}
