import { invalid } from '../../state/model/common/errors.ts';
import { plural } from '../../state/model/common/text.ts';
import { keptByReset } from '../../state/model/plan/reset.ts';
import { editPlanBecause, redoEdit, restoreVersion, undoEdit } from '../../state/model/transitions/plan.ts';
import type { Host } from '../host.ts';
import { saveWayBack } from './checkpoints.ts';
import { saveEdit } from './edits.ts';
import type { Handlers } from './handlers.ts';
import { startOver } from './start-over.ts';

/** Describes the edit that followed a version, for the messages of undo and redo. */
function editAfter(host: Host, version: number): string {
  return host.store.snapshot(version + 1).reason.replace(/^(Undid|Redid): /, '');
}

export const historyHandlers = {
  async 'plan.undo'(host) {
    const target = host.store.project().undo.at(-1);
    if (target === undefined) throw invalid('There is nothing to undo.');
    const what = editAfter(host, target);
    const saved = await saveEdit(host, undoEdit, host.store.snapshot(target), what);
    if (!what.startsWith('Restored checkpoint')) return saved;
    const advice =
      'Only the plan went back. For the code too, restore the checkpoint that was saved first: cloop checkpoint list';
    return { ...saved, message: `${saved.message}. ${advice}` };
  },

  'plan.redo'(host) {
    const target = host.store.project().redo.at(-1);
    if (target === undefined) throw invalid('There is nothing to redo.');
    return saveEdit(host, redoEdit, host.store.snapshot(target), editAfter(host, target));
  },

  'plan.restore': (host, { version }) => saveEdit(host, restoreVersion, host.store.snapshot(version)),

  'project.reset': (host) =>
    host.atRest('reset the project', async (providers) => {
      const way = await saveWayBack(host, await providers.wiring(), 'before-reset');
      const project = host.store.project();
      const tasks = keptByReset(project);
      const reason = `Cleared the progress${tasks.length > 0 ? `, and set ${plural(tasks.length, 'task')} back to pending` : ''}`;
      await startOver(host, project);
      if (tasks.length > 0) await saveEdit(host, editPlanBecause, { type: 'plan.import', tasks }, reason);
      return { message: `${reason}. Commits and your own files stay. To go back: cloop checkpoint restore ${way}` };
    }),
} satisfies Handlers;
