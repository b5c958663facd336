import { listSome } from '../../state/model/common/text.ts';
import { lanesOf } from '../../state/model/plan/task.ts';
import { findTask, type Project } from '../../state/model/project.ts';
import { isEmpty } from '../../state/model/proof/change.ts';
import { type Lane, laneName, type SavedWork, sameLane, withoutMerge } from '../../state/model/run/saved-work.ts';
import { closeSavedWork, saveWork } from '../../state/model/transitions/task.ts';
import { warn } from '../effects.ts';
import type { Ports } from '../ports.ts';

type ShelfPorts = Pick<Ports, 'store' | 'repository'>;

/** The private ref under which every state of a lane's change is kept. */
export function refOf(project: Project, lane: Lane): string {
  return `refs/cloop/${project.id}/${laneName(lane)}`;
}

/** True if the work will never be resumed: its task was skipped, removed or finished, or its lane has failed. */
export function isAbandoned(project: Project, saved: SavedWork): boolean {
  const task = findTask(project, saved.task_id);
  return task?.serial !== saved.serial || !lanesOf(task).includes(saved.lane);
}

/** Takes a lane's change out of the user's files, if it is there. It stays under its ref. */
export async function shelve({ store, repository }: ShelfPorts, saved: SavedWork): Promise<void> {
  if (saved.place === 'shelf') return;
  const ref = refOf(store.project(), saved);
  const { files, kept } = isEmpty(saved.change) ? { files: [], kept: [] } : await repository.shelve(ref, saved.change);
  store.update(saveWork, saved, { place: 'shelf' });
  if (files.length > 0) store.note({ type: 'task.shelved', task_id: saved.task_id, files, ref });
  if (kept.length > 0)
    warn(store, `You edited lines that task ${saved.task_id} wrote, so these stay as they are: ${listSome(kept)}`);
}

/** Takes all unfinished work out of the user's files. It comes back when its task resumes. */
export async function clearCheckout(ports: ShelfPorts): Promise<void> {
  for (const saved of ports.store.project().progress) if (saved.place === 'checkout') await shelve(ports, saved);
}

/** Shelves abandoned work and closes its record. Its task keeps the change, for `cloop task restore`. */
export async function retire(ports: ShelfPorts, saved: SavedWork): Promise<void> {
  const { store, repository } = ports;
  const { task_id, change, place, serial } = withoutMerge(saved);
  const owner = findTask(store.project(), task_id);
  const task = owner?.serial === serial ? owner : undefined;
  // The user has restored these files or marked their task done, so they stay in the checkout.
  const theirs = place === 'restored' || (place === 'checkout' && task?.status === 'done' && task.landed === null);
  if (!theirs) await shelve(ports, saved);
  if (place === 'shelf' && !isEmpty(change) && task?.change?.tree !== change.tree) {
    const files = (await repository.changedFiles(change)).map((file) => file.path);
    store.note({ type: 'task.shelved', task_id, files, ref: refOf(store.project(), saved) });
  }
  store.update(closeSavedWork, saved);
}

/** Retires all abandoned work, except that of the `busy` lanes, which retire their own. */
export async function tidy(ports: ShelfPorts, busy: readonly Lane[] = []): Promise<void> {
  const project = ports.store.project();
  for (const saved of project.progress) {
    const idle = saved.attempt === null && !busy.some((lane) => sameLane(lane, saved));
    if (idle && isAbandoned(project, saved)) await retire(ports, saved);
  }
}
