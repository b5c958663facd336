import { tidy } from '../../machine/shelf.ts';
import { restorePlan } from '../../state/model/apply-edit.ts';
import { failed, invalid } from '../../state/model/errors.ts';
import { successorOf } from '../../state/model/project.ts';
import { isOpen } from '../../state/model/task.ts';
import { oneLine } from '../../state/model/text.ts';
import { saveEdit } from './edits.ts';
import type { Handlers } from './index.ts';

export const historyHandlers = {
  'plan.undo'(host) {
    const project = host.store.project();
    const target = project.undo.at(-1);
    if (target === undefined) throw invalid('There is nothing to undo.');
    const undone = host.store.snapshot(project.plan.version).reason;
    const reason = /^(Undid|Went back to|Redid)/.test(undone) ? `Went back to v${target}` : `Undid: ${undone}`;
    const stacks = { undo: project.undo.slice(0, -1), redo: [...project.redo, project.plan.version] };
    return saveEdit(host, restorePlan(project, host.store.snapshot(target), reason), stacks);
  },

  'plan.redo'(host) {
    const project = host.store.project();
    const target = project.redo.at(-1);
    if (target === undefined) throw invalid('There is nothing to redo.');
    const stacks = { undo: [...project.undo, project.plan.version], redo: project.redo.slice(0, -1) };
    return saveEdit(host, restorePlan(project, host.store.snapshot(target), `Redid v${target}`), stacks);
  },

  'plan.restore': (host, { version }) =>
    saveEdit(host, restorePlan(host.store.project(), host.store.snapshot(version), `Restored the plan of v${version}`)),

  async 'goal.set'(host, { goal }) {
    const project = host.store.project();
    const { tasks } = project.plan;
    if (tasks.length === 0 || tasks.some(isOpen)) {
      // Questions about the old goal are of no use to a plan that has yet to be made.
      const afresh = tasks.length === 0 && !host.run ? { clarified: false, questions: [] } : {};
      return saveEdit(host, {
        project: { ...project, ...afresh, goal },
        reason: `Changed the goal to: ${oneLine(goal, 80)}`,
      });
    }
    return host.atRest('start the next goal', async (world) => {
      const { ports, git } = await world.wiring();
      await tidy(ports);
      if (project.branch) {
        const { waiting } = await git.follow(project.branch);
        if (waiting > 0)
          throw failed(`Finished work still waits on ${project.branch}. Bring it over first: cloop land`);
        await git.release(project.branch);
      }
      const { instructions, max_steps, max_minutes, skip_clarify } = project;
      host.store.archive(
        successorOf(host.store.project(), { goal, instructions, max_steps, max_minutes, skip_clarify }, new Date()),
      );
      await world.panes.clear();
      return { message: 'Archived the finished plan, and set the next goal' };
    });
  },
} satisfies Handlers;
