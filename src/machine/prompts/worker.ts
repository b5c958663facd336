import { isEmpty } from '../../state/model/change.ts';
import { type Check, checkName } from '../../state/model/check.ts';
import type { Progress } from '../../state/model/progress.ts';
import type { Project } from '../../state/model/project.ts';
import type { Task } from '../../state/model/task.ts';
import { oneLine } from '../../state/model/text.ts';
import { briefingOf, render } from './render.ts';
import worker from './worker.md?raw';

const NO_ANSWER = 'None given. Use your own judgement, and do not ask this again.';

export function workerPrompt(
  project: Project,
  task: Task,
  projectChecks: readonly Check[],
  progress?: Progress,
): string {
  const dependencies = project.plan.tasks
    .filter((each) => task.depends_on.includes(each.id))
    .map(({ id, title, status, result }) => ({
      id,
      title,
      result:
        status === 'skipped'
          ? 'skipped by the developer, so its work is not there.'
          : oneLine(result ?? '', 1500) || 'done.',
    }));
  const exchanges = project.questions
    .filter(({ topic, task_id, status }) => topic === 'worker' && task_id === task.id && status !== 'open')
    .map(({ text, answer }) => ({ text, answer: answer || NO_ANSWER }));
  // A task that failed for good has no progress left, but its next worker should still hear why it failed.
  const lastTime = !progress?.setback && task.steps.length > 0 && task.result ? { reason: task.result } : null;

  return render(worker, {
    ...briefingOf(project),
    task,
    dependencies,
    exchanges,
    files: task.files.join(', '),
    mayEdit: task.may_edit.join(', '),
    checks: task.checks.map(checkName),
    projectChecks: projectChecks.map(checkName),
    setback: progress?.setback ?? lastTime,
    continuing: progress !== undefined && !isEmpty(progress.change),
  });
}
