/** Keeps the record in step with what has, and has not, reached the user. */
import { isDeepStrictEqual } from 'node:util';
import { failed } from '../../state/model/common/errors.ts';
import { listSome } from '../../state/model/common/text.ts';
import { type Project, withTasks } from '../../state/model/project.ts';
import { landCommand } from '../../state/model/views/status.ts';
import { warn } from '../effects.ts';
import type { Delivered, Pending, Ports } from '../ports.ts';

type DeliveryPorts = Pick<Ports, 'store' | 'repository'>;

const NOTHING: Delivered = { committed: true, commits: [], obstacle: null };

/** Only a run and `cloop land` do this. Any other command asks what is `pending`. */
export async function deliver({ store, repository }: DeliveryPorts): Promise<Delivered> {
  const { branch, beside, waiting: before } = store.project();
  const delivery = branch === null ? null : repository.delivery(branch);
  const delivered =
    delivery === null ? NOTHING : await (beside ? delivery.pending().then(heldBack) : delivery.deliver());
  const project = afterDelivery(store.project(), delivered);
  if (project !== store.project()) store.save(project);
  const { waiting } = project;
  if (waiting && !beside && !isDeepStrictEqual(waiting, before))
    warn(store, `The work of task ${listSome(waiting.tasks)} waits to land. ${waiting.reason}`);
  return delivered;
}

function heldBack(waiting: Pending): Delivered {
  return { ...waiting, obstacle: waiting.commits.length > 0 ? 'This goal has a branch of its own.' : null };
}

/** The same object if nothing changes. A commit that was made anew, as after a rebase, takes the place of the old. */
export function afterDelivery(project: Project, { committed, commits, obstacle }: Delivered): Project {
  const ids = new Map(commits.flatMap(({ id, task_id }) => (task_id === null ? [] : [[task_id, id] as const])));
  const isRemade = ({ id, commit }: Project['plan']['tasks'][number]): boolean =>
    committed && commit !== null && (ids.get(id) ?? commit) !== commit;
  const waiting = obstacle === null ? null : { tasks: [...ids.keys()], reason: obstacle };
  const { tasks } = project.plan;
  if (!tasks.some(isRemade) && isDeepStrictEqual(waiting, project.waiting ?? null)) return project;
  const renamed = tasks.map((task) => (isRemade(task) ? { ...task, commit: ids.get(task.id) ?? null } : task));
  return withTasks({ ...project, waiting }, renamed);
}

export async function pending({ store, repository }: DeliveryPorts): Promise<Pending> {
  const { branch } = store.project();
  return branch === null ? NOTHING : repository.delivery(branch).pending();
}

/** Throws if work waits, or with `like`, if the work that waits is to arrive in the other form. */
export async function requireLanded(ports: DeliveryPorts, like?: Pick<Pending, 'committed'>): Promise<void> {
  const { commits, committed } = await pending(ports);
  if (commits.length === 0 || committed === like?.committed) return;
  const where = committed ? ` on ${ports.store.project().branch}` : '';
  throw failed(`Finished work still waits${where}. Bring it over first: ${landCommand(ports.store.project())}`);
}
