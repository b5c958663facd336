import type { Project } from '../project.ts';
import { applyEdit } from './apply-edit.ts';
import { diffPlans, type PlanDiff } from './diff.ts';
import type { Edit } from './edit.ts';
import { snapshotOf } from './history.ts';

export interface EditEffects {
  /** Done tasks whose proof goes stale. */
  stale: number[];
  /** Running tasks that start again, and those that stop for good. */
  restarted: number[];
  stopped: number[];
}

/** What an edit would do beyond the plan's text. Throws as the edit itself would. */
export function editEffects(project: Project, edit: Edit): EditEffects {
  const after = new Map(applyEdit(project, edit).project.plan.tasks.map((task) => [task.serial, task]));
  const effects: EditEffects = { stale: [], restarted: [], stopped: [] };
  for (const task of project.plan.tasks) {
    const next = after.get(task.serial);
    if (next?.proof === 'stale' && task.proof !== 'stale') effects.stale.push(task.id);
    if (task.status !== 'in_progress' || next?.status === 'in_progress') continue;
    effects[next?.status === 'pending' ? 'restarted' : 'stopped'].push(task.id);
  }
  return effects;
}

/** The same, with how the plan would differ. */
export function previewOf(project: Project, edit: Edit): EditEffects & { diff: PlanDiff } {
  const header = { time: '', author: '', reason: '' };
  const diff = diffPlans(snapshotOf(project, header), snapshotOf(applyEdit(project, edit).project, header));
  return { ...editEffects(project, edit), diff };
}
