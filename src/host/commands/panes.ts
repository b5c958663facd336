import type { Workspace } from '../../machine/ports.ts';
import { invalid } from '../../state/model/common/errors.ts';
import { getTask } from '../../state/model/project.ts';
import { laneName } from '../../state/model/run/saved-work.ts';
import { changeOf, hasUnlandedWork } from '../../state/model/views/status.ts';
import type { Host } from '../host.ts';
import type { Handlers } from './handlers.ts';

export const paneHandlers = {
  async 'pane.shell'(host, { task_id }) {
    const workspace = task_id === undefined ? null : host.run?.workspaceOf(task_id);
    const project = host.store.project();
    const waiting = !workspace && task_id && hasUnlandedWork(project, task_id) && changeOf(project, task_id);
    if (waiting) {
      const { workspace, release } = await host.trials.open(waiting);
      const place = { dir: workspace.files.dir, env: workspace.exec.env };
      const pane = (await host.providers()).panes.openShell(place, () => task_id, release);
      return { pane, notice: trialWords(task_id, workspace) };
    }
    const env = workspace?.exec.env ?? (await host.settingsAnyway()).secrets;
    const dir = workspace?.files.dir ?? host.layout.root;
    const occupant = workspace && !host.run?.policy.in_place ? () => occupantOf(host, dir) : () => null;
    return { pane: (await host.providers()).panes.openShell({ dir, env }, occupant) };
  },

  async 'task.workspace'(host, { task_id }) {
    const change = changeOf(host.store.project(), task_id);
    if (!change) throw invalid(`Task ${task_id} has no change yet. See where it stands: cloop task show ${task_id}`);
    const { workspace, release } = await host.trials.open(change);
    host.whenSenderLeaves(release);
    const { secrets } = await host.settingsAnyway();
    const env = Object.entries(workspace.exec.env).flatMap(([name, value]) =>
      value && value === secrets[name] ? [] : [[name, value ?? null]],
    );
    return { dir: workspace.files.dir, env: Object.fromEntries(env), message: trialWords(task_id, workspace) };
  },

  async 'pane.close'(host, { pane }) {
    await (await host.providers()).panes.remove(pane);
    return { message: 'Closed the pane' };
  },

  async 'pane.reopen'(host, { task_id }) {
    const { panes } = await host.providers();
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

  'pane.search': async (host, { pane, text }) => (await host.providers()).panes.search(pane, text),
} satisfies Handlers;

function trialWords(task_id: number, { exec }: Workspace): string {
  return `This is a copy of the change of task ${task_id}, with port ${exec.env.CLOOP_PORT} in $CLOOP_PORT. Edits here do not land.`;
}

/** The task that now works in this folder. A worktree passes from task to task, even while a shell is open in it. */
function occupantOf({ run }: Host, dir: string): number | null {
  return (
    run?.view().lanes.find(({ task_id, lane }) => run.workspaceOf(task_id, lane)?.files.dir === dir)?.task_id ?? null
  );
}
