import picomatch from 'picomatch';
import { type Lane, sameLane } from './progress.ts';
import { openQuestions, type Project } from './project.ts';
import { isSettled, lanesOf, type Task } from './task.ts';

/** A lane that has been given somewhere to work. */
export interface Seat extends Lane {
  serial: number;
  epoch: number;
  /** The worktree's number, or null for the user's own checkout. */
  slot: number | null;
}

export interface Capacity {
  /** How many tasks may run at once. A race counts as one. */
  slots: number;
  isolated: boolean;
  /** The one task that may run, if there is such a limit. */
  only?: number;
}

/** The lanes of the one task to start next, or none. */
export function nextSeats(project: Project, seated: readonly Seat[], capacity: Capacity): Seat[] {
  const { slots, isolated } = capacity;
  if (seated.some((seat) => seat.slot === null)) return [];
  const next = nextTask(project, seated, capacity);
  if (!next) return [];

  const { task, lanes } = next;
  const inPlace = !isolated && slots === 1 && task.race.length === 0 && seated.length === 0;
  const taken = new Set(seated.map((seat) => seat.slot));
  const free = Array.from({ length: seated.length + lanes.length }, (_, slot) => slot).filter(
    (slot) => !taken.has(slot),
  );
  const { id, serial, epoch } = task;
  return lanes.map((lane, index) => ({ task_id: id, lane, serial, epoch, slot: inPlace ? null : (free[index] ?? 0) }));
}

/** The user has since changed or removed the task that this seat was given. */
export function isOutdated(seat: Seat, task: Task | undefined): boolean {
  return task?.serial !== seat.serial || task.epoch !== seat.epoch;
}

function nextTask(
  project: Project,
  seated: readonly Seat[],
  { slots, only }: Capacity,
): { task: Task; lanes: number[] } | null {
  const { tasks } = project.plan;
  const settled = new Set(tasks.filter(isSettled).map((task) => task.id));
  const seatedIds = new Set(seated.map((seat) => seat.task_id));
  const running = tasks.filter((task) => seatedIds.has(task.id));
  const interrupted = new Set(project.progress.map((progress) => progress.task_id));
  const busy = [...seated, ...openQuestions(project).map(({ task_id, lane }) => ({ task_id: task_id ?? 0, lane }))];

  const idleLanes = (task: Task): number[] =>
    lanesOf(task).filter((lane) => !busy.some((each) => sameLane(each, { task_id: task.id, lane })));
  const hasRoom = (task: Task): boolean =>
    seatedIds.has(task.id)
      ? !seated.some((seat) => seat.task_id === task.id && isOutdated(seat, task))
      : seatedIds.size < slots && !running.some((other) => filesOverlap(task.files, other.files));
  const precedes = (a: Task, b: Task): boolean =>
    interrupted.has(a.id) === interrupted.has(b.id) ? a.priority < b.priority : interrupted.has(a.id);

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

/** Errs towards yes for two globs: a needless wait is cheaper than a conflict. */
function covers(outer: string, inner: string): boolean {
  const [a, b] = [picomatch.scan(outer), picomatch.scan(inner)];
  const within = a.base === '' || `${b.base}/`.startsWith(`${a.base}/`);
  if (!within || !a.isGlob) return within;
  if (!b.isGlob) return picomatch.isMatch(inner, outer, { dot: true });
  const [left, right] = [outer, inner].map((glob) => /\.\w+$/.exec(glob)?.[0]);
  return (a.base === b.base || a.glob.includes('/') || a.glob.includes('**')) && (!left || !right || left === right);
}
