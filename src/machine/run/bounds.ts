/** The two ends of a run. */
import { checkName } from '../../state/model/check.ts';
import { openQuestions, type Project, type RunEnd } from '../../state/model/project.ts';
import { retryTask } from '../../state/model/revise.ts';
import { hasFailed } from '../../state/model/task.ts';
import { listSome, plural } from '../../state/model/text.ts';
import { causeOf, endForError, endForQuestions } from '../endings.ts';
import { recover } from '../recover.ts';
import { tidy } from '../shelf.ts';
import type { RunScope } from './scope.ts';

export async function open({ ports, policy }: RunScope): Promise<{ isolated: boolean }> {
  const { store, repository } = ports;
  await recover(ports);
  await tidy(ports);
  const failures = policy.retry_failed
    ? store
        .project()
        .plan.tasks.filter(hasFailed)
        .map((task) => task.id)
    : [];
  if (failures.length > 0) {
    const retried = failures.reduce((project, id) => retryTask(project, id), store.project());
    store.saveEdit(
      { ...retried, repair_rounds: 0 },
      'user',
      `Set the failed tasks back to pending: ${listSome(failures)}`,
    );
  }

  const project = store.project();
  const max_steps = project.max_steps === null ? null : project.max_steps + (policy.add_steps ?? 0);
  // Planning needs no worker, so it goes ahead even if none is set up yet.
  const worker = policy.plan_only
    ? { label: policy.worker, permissions: 'none, as this run only plans' }
    : ports.workers.get(null);
  const checks = ports.projectChecks(repository.inPlace().dir).map(checkName);
  store.save(
    { ...project, status: 'running', last_end: null, max_steps },
    {
      type: 'run.started',
      supervisor: ports.supervisor.label,
      worker: worker.label,
      permissions: worker.permissions,
      checks,
    },
  );
  // Work that waits on the run's branch is not in the user's files, so the next tasks cannot be done there.
  return { isolated: project.branch !== null && (await repository.follow(project.branch)).waiting > 0 };
}

export async function close(run: RunScope, cause: RunEnd): Promise<RunEnd> {
  const { store, now } = run.ports;
  await run.inFlight.settled();
  const end = await clearUp(run, cause).catch(endForError);
  const project = store.project();
  const totals = {
    ...project.totals,
    duration_ms: project.totals.duration_ms + now().getTime() - run.startedAt.getTime(),
  };
  store.save({ ...project, totals, status: statusAfter(project, end), last_end: end }, { type: 'run.ended', ...end });
  return end;
}

/** Whatever ended the run, it needs a person if a question or unlanded work is left. */
async function clearUp({ ports }: RunScope, end: RunEnd): Promise<RunEnd> {
  const { store, repository } = ports;
  store.audit();
  await tidy(ports);
  const project = store.project();
  const followed = project.branch === null ? null : await repository.follow(project.branch);
  const needs = [
    openQuestions(project).length > 0 && end.kind !== 'planned' ? endForQuestions(project).message : '',
    followed && 'reason' in followed
      ? `${plural(followed.waiting, 'commit')} on ${project.branch} ${followed.waiting === 1 ? 'is' : 'are'} not on your branch yet (${followed.reason.replace(/\.$/, '')}). Finish with: cloop land`
      : '',
  ].filter((need) => need && need !== end.message);
  return needs.length > 0 ? { kind: 'needs_user', message: [causeOf(end), ...needs].join(' ') } : end;
}

function statusAfter(project: Project, { kind }: RunEnd): Project['status'] {
  if (kind === 'complete' || kind === 'failed') return kind;
  return kind === 'planned' && project.totals.steps === 0 ? 'initialized' : 'paused';
}
