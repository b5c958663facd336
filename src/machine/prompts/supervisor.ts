import { trimMiddle } from '../../state/model/common/text.ts';
import type { Prompt } from '../ports.ts';
import type { Overview } from '../supervisor/overview.ts';
import answers from './answers.md?raw';
import clarify from './clarify.md?raw';
import correction from './correction.md?raw';
import goodTasks from './good-tasks.md?raw';
import plan from './plan.md?raw';
import presentPlan from './present-plan.md?raw';
import { fill, type PromptSource, renderPrompt } from './render.ts';

/** One section, since a request may have only four cache breakpoints. */
const GUIDANCE = `${answers}\n${goodTasks}`;

export function clarifyPrompt(source: PromptSource, overview: Overview): Prompt {
  return renderPrompt(source, [answers], clarify, { overview });
}

export function planPrompt(source: PromptSource, overview: Overview): Prompt {
  const project = source.ports.store.project();
  const skipped = project.questions.filter(({ topic, status }) => topic === 'clarify' && status === 'skipped');
  const finished = project.plan.tasks.filter((task) => task.status === 'done').map((task) => task.title);
  return renderPrompt(source, [GUIDANCE], plan, { overview, skipped, finished });
}

/** For a call that reviews or changes the present plan. */
export function promptAboutPlan(source: PromptSource, overview: Overview, template: string, view: object): Prompt {
  return renderPrompt(source, [GUIDANCE, presentPlan], template, { overview, ...view });
}

export function correctionPrompt(prompt: string, reply: string, problem: string): string {
  return fill(correction, { prompt: prompt.trimEnd(), reply: trimMiddle(reply, 20_000), problem });
}
