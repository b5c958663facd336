import Mustache from 'mustache';
import { isHidden } from '../../state/model/check.ts';
import type { Project } from '../../state/model/project.ts';
import { goalAnswers } from '../../state/model/remarks.ts';
import { setFieldsOf } from '../../state/model/task.ts';
import { trimMiddle } from '../../state/model/text.ts';
import type { Engine } from '../policy.ts';
import type { Library, Store } from '../ports.ts';
import briefing from './briefing.md?raw';
import changeFormat from './change-format.md?raw';
import goodTasks from './good-tasks.md?raw';
import presentPlan from './present-plan.md?raw';
import remarks from './remarks.md?raw';
import repository from './repository.md?raw';
import spec from './spec.md?raw';

const PARTIALS = { briefing, changeFormat, goodTasks, presentPlan, remarks, repository, spec };
const LONGEST_SPEC = 100_000;

/** As much of the engine as a prompt needs. A dry run has no more. */
export interface Briefer extends Pick<Engine, 'policy'> {
  ports: { store: Pick<Store, 'project' | 'userNotes'>; library: Library };
}

/** Fills a template from `view`, and from what every prompt says about the project. */
export function render({ ports: { store, library }, policy }: Briefer, template: string, view: object): string {
  const project = store.project();
  const common = {
    goal: project.goal,
    instructions: [project.instructions, policy.instructions].filter(Boolean).join('\n\n'),
    outputDir: policy.output_dir,
    answers: goalAnswers(project),
    notes: store.userNotes(project),
    spec: project.spec && { ...project.spec, text: () => trimMiddle(library.spec(project) ?? '', LONGEST_SPEC) },
    tasks: () => taskLines(project),
    nextId: project.counters.task + 1,
  };
  return fill(template, { ...common, ...view });
}

export function fill(template: string, view: object): string {
  return Mustache.render(template, view, PARTIALS, { escape: String });
}

/** A model that saw a hidden check might write it into a description. */
function taskLines({ plan }: Project): string[] {
  return plan.tasks.map((task) =>
    JSON.stringify({
      ...setFieldsOf({ ...task, checks: task.checks.filter((spec) => !isHidden(spec)) }),
      status: task.status,
    }),
  );
}
