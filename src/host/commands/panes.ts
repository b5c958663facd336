import { invalid } from '../../state/model/errors.ts';
import { laneName } from '../../state/model/progress.ts';
import { getTask } from '../../state/model/project.ts';
import type { Host } from '../host.ts';
import type { Handlers } from './index.ts';

export const paneHandlers = {
  async 'pane.shell'(host, { task_id }) {
    const workspace = task_id === undefined ? null : host.run?.workspaceOf(task_id);
    const env = workspace?.exec.env ?? (await host.settingsAnyway()).secrets;
    const dir = workspace?.files.dir ?? host.layout.root;
    const occupant = workspace && !host.run?.policy.in_place ? () => occupantOf(host, dir) : () => null;
    return { pane: (await host.world()).panes.openShell({ dir, env }, occupant) };
  },

  async 'pane.close'(host, { pane }) {
    await (await host.world()).panes.remove(pane);
    return { message: 'Closed the pane' };
  },

  async 'pane.reopen'(host, { task_id }) {
    const { panes } = await host.world();
    const existing = panes.list().find((pane) => pane.kind === 'task' && pane.task_id === task_id);
    if (existing) return { pane: existing.id };
    const logs = getTask(host.store.project(), task_id)
      .steps.slice(-5)
      .flatMap((step) => host.store.terminalLog(step) ?? []);
    if (logs.length === 0) throw invalid(`Task ${task_id} has no terminal to show: it has not run yet.`);
    const pane = laneName({ task_id, lane: 0 });
    panes.work.restore(pane, logs.join('\n'));
    return { pane };
  },

  'pane.search': async (host, { pane, text }) => (await host.world()).panes.search(pane, text),
} satisfies Handlers;

/** A worktree belongs to a slot, and passes from task to task under any shell that is open in it. */
function occupantOf({ run }: Host, dir: string): number | null {
  return (
    run?.view().lanes.find(({ task_id, lane }) => run.workspaceOf(task_id, lane)?.files.dir === dir)?.task_id ?? null
  );
}
