import { trimMiddle } from '../../state/model/text.ts';
import type { Overview } from '../supervisor/overview.ts';
import clarify from './clarify.md?raw';
import correction from './correction.md?raw';
import plan from './plan.md?raw';
import { type Briefer, fill, render } from './render.ts';

export function clarifyPrompt(briefer: Briefer, overview: Overview): string {
  return render(briefer, clarify, overview);
}

export function planPrompt(briefer: Briefer, overview: Overview): string {
  const project = briefer.ports.store.project();
  const skipped = project.questions.filter(({ topic, status }) => topic === 'clarify' && status === 'skipped');
  const finished = project.plan.tasks.filter((task) => task.status === 'done').map((task) => task.title);
  return render(briefer, plan, { ...overview, skipped, finished });
}

export function correctionPrompt(prompt: string, reply: string, problem: string): string {
  return fill(correction, { prompt: prompt.trimEnd(), reply: trimMiddle(reply, 20_000), problem });
}
