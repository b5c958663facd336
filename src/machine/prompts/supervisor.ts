import type { Project } from '../../state/model/project.ts';
import { trimMiddle } from '../../state/model/text.ts';
import type { Overview } from '../supervisor/overview.ts';
import clarify from './clarify.md?raw';
import correction from './correction.md?raw';
import plan from './plan.md?raw';
import { briefingOf, render } from './render.ts';

export function clarifyPrompt(project: Project, overview: Overview): string {
  return render(clarify, { ...briefingOf(project), ...overview });
}

export function planPrompt(project: Project, overview: Overview): string {
  const skipped = project.questions.filter(({ topic, status }) => topic === 'clarify' && status === 'skipped');
  const finished = project.plan.tasks.filter((task) => task.status === 'done').map((task) => task.title);
  return render(plan, { ...briefingOf(project), ...overview, skipped, finished });
}

export function correctionPrompt(prompt: string, reply: string, problem: string): string {
  return render(correction, { prompt: prompt.trimEnd(), reply: trimMiddle(reply, 20_000), problem });
}
