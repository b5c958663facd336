import Mustache from 'mustache';
import type { Project } from '../../state/model/project.ts';
import briefing from './briefing.md?raw';
import repository from './repository.md?raw';

export function render(template: string, view: object): string {
  return Mustache.render(template, view, { briefing, repository }, { escape: String });
}

/** What every prompt says about the project. */
export function briefingOf({ goal, instructions, questions }: Project): object {
  const answers = questions.filter(({ topic, status }) => topic === 'clarify' && status === 'answered');
  return { goal, instructions, answers };
}
