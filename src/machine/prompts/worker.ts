import { oneLine } from '../../state/model/common/text.ts';
import { type Check, type CheckSpec, checkName, isHidden } from '../../state/model/plan/check.ts';
import { remarksOn } from '../../state/model/plan/remarks.ts';
import { criteriaOf } from '../../state/model/plan/spec.ts';
import type { Task } from '../../state/model/plan/task.ts';
import { isEmpty } from '../../state/model/proof/change.ts';
import type { Learning } from '../../state/model/run/learning.ts';
import type { SavedWork } from '../../state/model/run/saved-work.ts';
import { type PromptSource, render } from './render.ts';
import builder from './roles/builder.md?raw';
import evaluator from './roles/evaluator.md?raw';
import toolsmith from './roles/toolsmith.md?raw';
import worker from './worker.md?raw';

const ROLES: Record<Task['kind'], [name: string, text: string]> = {
  build: ['builder', builder],
  evaluate: ['evaluator', evaluator],
  tool: ['toolsmith', toolsmith],
};

export interface Brief {
  task: Task;
  worker: string;
  projectChecks: readonly Check[];
  learnings: readonly Learning[];
  saved?: SavedWork;
}

export function workerPrompt(source: PromptSource, { task, projectChecks, learnings, saved, ...brief }: Brief): string {
  const { store, library } = source.ports;
  const project = store.project();
  const [role, builtIn] = ROLES[task.kind];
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
  const hidden = new Set([...task.checks, ...projectChecks].filter(isHidden).map(checkName));
  const isShown = (spec: CheckSpec): boolean => !hidden.has(checkName(spec));
  // A task that failed for good has no saved work left, but its next worker should still be told why it failed.
  const lastTime =
    !saved?.setback && task.steps.length > 0 && task.result && task.result !== task.earlier?.result
      ? { reason: task.result, output: task.failure_output }
      : null;

  return render(source, worker, {
    roleText: library.role(role, brief.worker) ?? builtIn.trim(),
    [task.kind]: true,
    toolsDir: library.toolsDir,
    ...(task.quick && { goal: 'The one task below. It is no part of a larger plan.' }),
    task,
    criteria: criteriaOf(project.spec, task),
    learnings: learnings.map(({ text, paths }) => (paths.length > 0 ? `${text} (${paths.join(', ')})` : text)),
    dependencies,
    remarks: remarksOn(project, task),
    news: task.annotations.slice(saved?.remarks_heard ?? task.annotations.length),
    files: task.files.join(', '),
    mayEdit: task.may_edit.join(', '),
    checks: task.checks.filter(isShown).map(checkName),
    projectChecks: projectChecks.filter((check) => isShown(check) && check.when !== 'final').map(checkName),
    hasHidden: ![...task.checks, ...projectChecks].every(isShown),
    setback: saved?.setback ?? lastTime,
    continuing: saved !== undefined && !isEmpty(saved.change),
  });
}
