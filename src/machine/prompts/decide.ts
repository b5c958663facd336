import { trimMiddle } from '../../state/model/common/text.ts';
import { outcomeOf } from '../../state/model/run/iterations.ts';
import type { Loop } from '../../state/model/run/loop.ts';
import type { Toolbox } from '../../state/model/run/tool.ts';
import type { Prompt } from '../ports.ts';
import type { Overview } from '../supervisor/overview.ts';
import actions from './actions.md?raw';
import answers from './answers.md?raw';
import decide from './decide.md?raw';
import { type PromptSource, renderPrompt } from './render.ts';

/** How many outcomes are shown in full. The checkpoint has a line on each earlier one. */
const RECENT = 3;

export interface Situation {
  loop: Loop;
  checkpoint: string;
  toolbox: Toolbox;
  /** How many iterations this run may still take, this one included. */
  left: number;
}

export function decidePrompt(
  source: PromptSource,
  overview: Overview,
  { loop, checkpoint, toolbox, left }: Situation,
): Prompt {
  const project = source.ports.store.project();
  const tools = toolbox.tools.map(({ name, description, command, digest, confirmed, arguments: schema }) => {
    const callable = command !== null && (confirmed || project.approved_tools.includes(digest));
    return { name, description, usage: callable ? `Arguments: ${JSON.stringify(schema)}` : 'It cannot be called.' };
  });
  return renderPrompt(source, [`${answers}\n${actions}`], decide, {
    overview,
    iteration: (loop.log.at(-1)?.number ?? 0) + 1,
    left: left - 1,
    checkpoint: trimMiddle(checkpoint.replace(/^<!--.*-->\n+/m, '').trim(), 40_000),
    recent: loop.log.slice(-RECENT).map((each) => ({ ...each, ...outcomeOf(project, each) })),
    tools,
    toolProblems: toolbox.problems,
  });
}
