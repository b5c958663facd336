import { goalDiff } from '../../machine/landing/goal-diff.ts';
import { trimMiddle } from '../../state/model/common/text.ts';
import { getTask } from '../../state/model/project.ts';
import { changeOf } from '../../state/model/views/status.ts';
import { listProjects } from '../services/projects.ts';
import type { Handlers } from './handlers.ts';

const LONGEST_DIFF = 2_000_000;

export const queryHandlers = {
  async 'task.diff'(host, { task_id, lane }) {
    const project = host.store.project();
    const recorded = changeOf(project, task_id, lane);
    if (!recorded) return { diff: '' };
    const { git } = await (await host.providers()).wiring();
    const working = project.progress.find((each) => each.change === recorded && each.attempt !== null);
    const workspace = working && host.run?.workspaceOf(task_id, working.lane);
    const change = workspace ? await git.peek(workspace.files.dir, recorded.base) : recorded;
    return { diff: trimMiddle(await git.diff(change), LONGEST_DIFF) };
  },
  async 'goal.diff'(host) {
    const { git } = await (await host.providers()).wiring();
    return { diff: trimMiddle(await goalDiff(git, host.store.project()), LONGEST_DIFF) };
  },
  'projects.list': ({ layout }) => listProjects(layout.home),
  'task.attempts': ({ store }, { task_id }) => store.attempts(getTask(store.project(), task_id).steps),
  'plan.history': ({ store }) => store.history(),
  'plan.snapshot': ({ store }, { version }) => store.snapshot(version),
  'journal.tail': ({ store }, { limit }) => store.journalTail(limit),
} satisfies Handlers;
