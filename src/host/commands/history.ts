import { invalid } from '../../state/model/common/errors.ts';
import { plural } from '../../state/model/common/text.ts';
import { applyEdit, restorePlan } from '../../state/model/plan/apply-edit.ts';
import { keptByReset } from '../../state/model/plan/reset.ts';
import type { Host } from '../host.ts';
import { startOver } from '../services/start-over.ts';
import { saveWayBack } from './checkpoints.ts';
import { saveEdit } from './edits.ts';
import type { Handlers } from './index.ts';

/** The edit that led away from a version, which is what going back to that version undoes or redoes. */
function editAfter(host: Host, version: number): string {
  return host.store.snapshot(version + 1).reason.replace(/^(Undid|Redid): /, '');
}

export const historyHandlers = {
  'plan.undo'(host) {
    const project = host.store.project();
    const target = project.undo.at(-1);
    if (target === undefined) throw invalid('There is nothing to undo.');
    const reason = `Undid: ${editAfter(host, target)}`;
    const stacks = { undo: project.undo.slice(0, -1), redo: [...project.redo, project.plan.version] };
    return saveEdit(host, restorePlan(project, host.store.snapshot(target), reason), stacks);
  },

  'plan.redo'(host) {
    const project = host.store.project();
    const target = project.redo.at(-1);
    if (target === undefined) throw invalid('There is nothing to redo.');
    const stacks = { undo: [...project.undo, project.plan.version], redo: project.redo.slice(0, -1) };
    const reason = `Redid: ${editAfter(host, target)}`;
    return saveEdit(host, restorePlan(project, host.store.snapshot(target), reason), stacks);
  },

  'plan.restore': (host, { version }) =>
    saveEdit(host, restorePlan(host.store.project(), host.store.snapshot(version), `Restored the plan of v${version}`)),

  'project.reset': (host) =>
    host.atRest('reset the project', async (providers) => {
      const way = await saveWayBack(host, await providers.wiring(), 'before-reset');
      const project = host.store.project();
      const tasks = keptByReset(project);
      const reason = `Cleared the progress${tasks.length > 0 ? `, and set ${plural(tasks.length, 'task')} back to pending` : ''}`;
      await startOver(host, project);
      if (tasks.length > 0)
        await saveEdit(host, { ...applyEdit(host.store.project(), { type: 'plan.import', tasks }), reason });
      return { message: `${reason}. Commits and your own files stay. To go back: cloop checkpoint restore ${way}` };
    }),
} satisfies Handlers;
