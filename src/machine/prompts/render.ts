import Mustache from 'mustache';
import { trimMiddle } from '../../state/model/common/text.ts';
import { isHidden } from '../../state/model/plan/check.ts';
import { goalAnswers } from '../../state/model/plan/remarks.ts';
import { setFieldsOf } from '../../state/model/plan/task.ts';
import type { Project } from '../../state/model/project.ts';
import type { Library, Prompt, Store } from '../ports.ts';
import type { Runtime } from '../run/policy.ts';
import answers from './answers.md?raw';
import background from './background.md?raw';
import changeFormat from './change-format.md?raw';
import goal from './goal.md?raw';
import remarks from './remarks.md?raw';
import repository from './repository.md?raw';
import spec from './spec.md?raw';

const PARTIALS = { answers, changeFormat, goal, remarks, repository, spec };
const LONGEST_SPEC = 100_000;

/** The part of the runtime that a prompt needs, which is all that a dry run has. */
export interface PromptSource extends Pick<Runtime, 'policy'> {
  ports: { store: Pick<Store, 'project' | 'userNotes'>; library: Library };
}

/** Fills a template from `view`, and from what every prompt says about the project. */
export function render(source: PromptSource, template: string, view: object): string {
  return fill(template, { ...projectView(source), ...view });
}

/**
 * A prompt for the supervisor: the background, the `shared` templates, and then the call's `own`. A provider's cache
 * serves only a common prefix, so `shared` goes from the most stable to the least, and holds nothing of one call alone.
 */
export function renderPrompt(source: PromptSource, shared: readonly string[], own: string, view: object): Prompt {
  const whole = { ...projectView(source), ...view };
  const sections = [background, ...shared]
    .map((template) => fill(template, whole).trim())
    .flatMap((text) => (text ? `${text}\n\n` : []));
  return { prompt: sections.join('') + fill(own, whole), shared: sections };
}

function projectView({ ports: { store, library }, policy }: PromptSource): object {
  const project = store.project();
  return {
    goal: project.goal,
    instructions: [project.instructions, policy.instructions].filter(Boolean).join('\n\n'),
    outputDir: policy.output_dir,
    answers: goalAnswers(project),
    notes: store.userNotes(project),
    spec: project.spec && { ...project.spec, text: () => trimMiddle(library.spec(project) ?? '', LONGEST_SPEC) },
    tasks: () => taskLines(project),
    nextId: project.counters.task + 1,
  };
}

export function fill(template: string, view: object): string {
  return Mustache.render(template, view, PARTIALS, { escape: String });
}

/** Leaves out hidden checks, since a model might copy one into a task's description. */
function taskLines({ plan }: Project): string[] {
  return plan.tasks.map((task) =>
    JSON.stringify({
      ...setFieldsOf({ ...task, checks: task.checks.filter((spec) => !isHidden(spec)) }),
      status: task.status,
    }),
  );
}
