import { oneLine } from '../common/text.ts';
import { hasFailed } from '../plan/task.ts';
import { openQuestions, type Project } from '../project.ts';
import { currentEnd, hasWorkToLand, waitingWorkers } from './status.ts';

/** One line of `cloop projects`. */
export interface ProjectEntry extends Pick<Project, 'goal' | 'status' | 'updated_at'> {
  name: string;
  dir: string;
  /** For a goal that runs beside another, the folder of the main project. */
  beside: string | null;
  done: number;
  total: number;
  /** How many things wait for the user, and each in a line. */
  needs_you: number;
  needs: string[];
}

export function entryOf(project: Project, place: Pick<ProjectEntry, 'name' | 'dir' | 'beside'>): ProjectEntry {
  const { goal, status, updated_at, plan } = project;
  const end = currentEnd(project);
  const waits = [
    ...openQuestions(project).map(
      ({ task_id, text }) => `${task_id === null ? '' : `#${task_id} `}${oneLine(text, 300)}`,
    ),
    ...waitingWorkers(project).map((id) => `#${id} Its worker waits at a dialog of its own`),
    ...plan.tasks.filter(hasFailed).map(({ id, result }) => `#${id} failed: ${oneLine(result ?? '', 300)}`),
    ...(hasWorkToLand(project) && !(place.beside && status === 'running') ? ['Finished work waits to land'] : []),
  ];
  const needs = waits.length === 0 && end?.kind === 'needs_user' ? [oneLine(end.message, 300)] : waits;
  const done = plan.tasks.filter((task) => task.status === 'done').length;
  return { ...place, goal, status, done, total: plan.tasks.length, needs_you: needs.length, needs, updated_at };
}
