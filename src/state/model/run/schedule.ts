import picomatch from 'picomatch';
import { canonicalName } from '../config/config.ts';
import { isOpen, isOverdue, isSettled, lanesOf, type Task } from '../plan/task.ts';
import { findTask, openQuestions, type Project } from '../project.ts';
import { msLeft } from './outage.ts';
import { type Lane, sameLane } from './saved-work.ts';

/** A lane that the scheduler has started, with its worker. */
export interface Placement extends Lane {
  serial: number;
  epoch: number;
  worker: string;
}

/** Who does what. Each name is that of a backend. */
export interface Routing {
  worker: string;
  /** By role. */
  routes: Readonly<Record<string, string>>;
  /** The fallbacks, in order, for a provider that is limited or down. */
  fallback: readonly string[];
}

export interface Capacity {
  /** How many tasks may run at once. A race counts as one. */
  slots: number;
  in_place: boolean;
  routing: Routing;
  /** The one task that may run, if there is such a limit. */
  only?: number;
}

/** The lanes of the one task to start next, or none. */
export function nextPlacements(
  project: Project,
  placed: readonly Placement[],
  capacity: Capacity,
  now: number,
): Placement[] {
  if (capacity.in_place && placed.length > 0) return [];
  // Start nothing while a question about a red check is open, since every other task would ask it too.
  if (openQuestions(project).some(({ topic }) => topic === 'red')) return [];
  const next = nextTask(project, placed, capacity, now);
  if (!next) return [];

  const { id, serial, epoch } = next.task;
  return next.lanes.map((lane) => ({ task_id: id, ...lane, serial, epoch }));
}

/** The workers that may take a lane, best first. A racer has no fallback. */
export function workersFor(task: Task, lane: number, { worker, routes, fallback }: Routing): string[] {
  const racer = task.race[lane - 1];
  const routed = Object.hasOwn(routes, task.role.toLowerCase()) ? routes[task.role.toLowerCase()] : undefined;
  return racer ? [canonicalName(racer)] : [canonicalName(task.worker ?? routed ?? worker), ...fallback];
}

/** When nothing runs or can start: the providers whose return would let a task start. */
export function awaitedProviders(project: Project, capacity: Capacity, now: number): string[] {
  return Object.keys(project.outages).filter((name) => {
    const { [name]: _, ...outages } = project.outages;
    return nextPlacements({ ...project, outages }, [], capacity, now).length > 0;
  });
}

/** The user has changed or removed the task since this lane started. */
export function isOutdated(placement: Placement, task: Task | undefined): boolean {
  return task?.serial !== placement.serial || task.epoch !== placement.epoch;
}

/** False once the user has changed the task, or another lane has finished it. The lane's results then decide nothing. */
export function isCurrent(project: Project, placement: Placement): boolean {
  const task = findTask(project, placement.task_id);
  return task !== undefined && !isOutdated(placement, task) && isOpen(task);
}

type Staffed = Pick<Placement, 'lane' | 'worker'>;

function nextTask(
  project: Project,
  placed: readonly Placement[],
  { slots, only, routing }: Capacity,
  now: number,
): { task: Task; lanes: Staffed[] } | null {
  const { tasks } = project.plan;
  const settled = new Set(tasks.filter(isSettled).map((task) => task.id));
  const placedIds = new Set(placed.map((placement) => placement.task_id));
  const running = tasks.filter((task) => placedIds.has(task.id));
  const interrupted = new Set(project.progress.map((saved) => saved.task_id));
  const busy = [...placed, ...openQuestions(project).map(({ task_id, lane }) => ({ task_id: task_id ?? 0, lane }))];

  /** When an outage should be over, one worker goes first. */
  const serves = (name: string): boolean => {
    const outage = project.outages[name];
    return !outage || (msLeft(outage, now) === 0 && !placed.some((placement) => placement.worker === name));
  };
  const idleLanes = (task: Task): Staffed[] =>
    lanesOf(task).flatMap((lane) => {
      const worker = workersFor(task, lane, routing).find(serves);
      return worker && !busy.some((each) => sameLane(each, { task_id: task.id, lane })) ? { lane, worker } : [];
    });
  const hasRoom = (task: Task): boolean =>
    placedIds.has(task.id)
      ? !placed.some((placement) => placement.task_id === task.id && isOutdated(placement, task))
      : placedIds.size < slots && !running.some((other) => filesOverlap(task.files, other.files));
  const urgency = (task: Task): number => (interrupted.has(task.id) ? 2 : Number(isOverdue(task, now)));
  const precedes = (a: Task, b: Task): boolean => (urgency(b) - urgency(a) || a.priority - b.priority) < 0;

  let best: Task | undefined;
  for (const task of tasks) {
    if (settled.has(task.id) || task.id !== (only ?? task.id) || (best && !precedes(task, best))) continue;
    if (task.depends_on.every((id) => settled.has(id)) && hasRoom(task) && idleLanes(task).length > 0) best = task;
  }
  return best ? { task: best, lanes: idleLanes(best) } : null;
}

export function filesOverlap(some: readonly string[], others: readonly string[]): boolean {
  const tidy = (glob: string): string => glob.replace(/^\.\//, '').replace(/\/$/, '') || '**';
  return some.some((a) => others.some((b) => covers(tidy(a), tidy(b)) || covers(tidy(b), tidy(a))));
}

/** May wrongly say yes for two globs, since a needless wait is cheaper than a conflict. */
function covers(outer: string, inner: string): boolean {
  const [a, b] = [picomatch.scan(outer), picomatch.scan(inner)];
  const within = a.base === '' || `${b.base}/`.startsWith(`${a.base}/`);
  if (!within || !a.isGlob) return within;
  if (!b.isGlob) return picomatch.isMatch(inner, outer, { dot: true });
  const [left, right] = [outer, inner].map((glob) => /\.\w+$/.exec(glob)?.[0]);
  return (a.base === b.base || a.glob.includes('/') || a.glob.includes('**')) && (!left || !right || left === right);
}
