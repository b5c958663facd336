import { findTask, type Project, patchSavedWork, withRunTime } from '../../state/model/project.ts';
import { rebased, type SavedWork, withoutMerge } from '../../state/model/run/saved-work.ts';
import { NO_USAGE, tokensOf } from '../../state/model/run/usage.ts';
import { atRest } from '../../state/model/views/status.ts';
import { resolveLanding } from '../landing/record.ts';
import { refOf } from '../landing/shelf.ts';
import type { Ports } from '../ports.ts';

export type RecoveryPorts = Pick<Ports, 'store' | 'repository' | 'sweep' | 'now'>;

/** Brings the record in line with the world after a run that was cut short. It can itself be cut short and repeated. */
export async function recover(ports: RecoveryPorts): Promise<void> {
  const { store, repository } = ports;
  const { running_since, updated_at } = store.project();
  const sweptAt = await ports.sweep();
  // The sweep can tell this only once.
  if (running_since || (sweptAt && store.project().progress.some(({ attempt }) => attempt))) {
    const ended = sweptAt ? withEnds(store.project(), sweptAt) : store.project();
    store.save(withRunTime(ended, sweptAt ?? new Date(updated_at)));
  }
  closeRequests(store);
  const inPlace = store.project().progress.find(({ attempt, place }) => attempt && place === 'checkout');
  if (inPlace) store.undoSettings(endOf(inPlace));
  await repository.recover();
  await resolveLanding(ports);
  for (const saved of store.project().progress) await salvage(ports, saved);

  const project = store.project();
  if (project.status !== 'running') return;
  store.save(atRest({ ...project, progress: project.progress.map(withoutMerge) }), {
    type: 'notice',
    level: 'warning',
    message: 'The last run was cut short. Its work has been recovered.',
  });
}

/** Notes that the workers of the attempts that are still open were gone by this time, if not earlier. */
export function withEnds(project: Project, time: Date): Project {
  const progress = project.progress.map((each) =>
    each.attempt ? { ...each, attempt: { ended_at: time.toISOString(), ...each.attempt } } : each,
  );
  return { ...project, progress };
}

function closeRequests(store: Ports['store']): void {
  const { requests = [] } = store.project();
  const calls = requests.map(
    ({ id: _, since: __, ...call }) => ({ type: 'supervisor.replied', ...call, refused: false }) as const,
  );
  if (calls.length > 0)
    store.save({ ...store.project(), requests: [] }, ...calls.filter(({ usage }) => tokensOf(usage) > 0));
}

function endOf({ attempt }: SavedWork): Date | null {
  return attempt?.ended_at ? new Date(attempt.ended_at) : null;
}

async function salvage({ store, repository }: RecoveryPorts, saved: SavedWork): Promise<void> {
  if (!saved.attempt) return;
  const endedAt = endOf(saved);
  const { step, worker, mark, started_at, spent } = saved.attempt;
  const { change, notes, uncommittable } = await repository.salvage(refOf(store.project(), saved), mark, endedAt);
  const project = patchSavedWork(store.project(), saved, { ...rebased(saved, change), attempt: null });
  const task = findTask(project, saved.task_id);
  store.save(
    project,
    {
      type: 'step.ended',
      task_id: saved.task_id,
      title: task?.title ?? '',
      step,
      attempt: (task?.attempts ?? 0) + 1,
      worker,
      outcome: 'stopped',
      output: "This attempt was cut short by a crash or an error of cloop's.",
      exit_code: null,
      duration_ms: Math.max(0, (endedAt?.getTime() ?? 0) - Date.parse(started_at)),
      usage: NO_USAGE,
      ...spent,
    },
    ...[...notes, uncommittable ?? []]
      .flat()
      .map((message) => ({ type: 'notice', level: 'warning', message }) as const),
  );
}
