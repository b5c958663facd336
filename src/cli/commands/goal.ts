import type { Done } from '../../machine/protocol.ts';
import { canAsk, requireConsent } from '../../screens/text/ask.ts';
import { note, print, printJson } from '../../screens/text/output.ts';
import { invalid } from '../../state/model/common/errors.ts';
import { listSome, oneLine, plainText } from '../../state/model/common/text.ts';
import { isOpen } from '../../state/model/plan/task.ts';
import { type JsonFlag, projectToChange, readCurrent, send, sendAndPrint } from '../project.ts';

interface GoalFlags extends JsonFlag {
  queue?: boolean;
  beside?: boolean;
  unqueue?: number;
  yes?: boolean;
}

export async function goal(words: string[], flags: GoalFlags): Promise<void> {
  const text = words.join(' ');
  if (flags.beside) return beside(text, flags);
  const result = await change(words.length > 0 ? text : null, flags);
  const { project } = readCurrent();
  const { queue = [] } = project;
  if (flags.json) printJson({ goal: project.goal, queue });
  else print(result ? oneLine(result.message) : plainText(project.goal));
  if (!result && !flags.json)
    for (const [index, next] of queue.entries()) note(`Queued ${index + 1}: ${oneLine(next)}`);
  if (flags.queue && project.status !== 'running') note('No run is in progress. Start one with: cloop run');
  else if (result && !flags.queue && !flags.unqueue && project.plan.tasks.some(isOpen))
    note('The plan is as it was. To make a new one: cloop run --replan');
}

function change(text: string | null, { queue, unqueue }: GoalFlags): Promise<Done> | null {
  if (unqueue && (text !== null || queue))
    throw invalid('--unqueue takes the number of a queued goal, and nothing else.');
  if (unqueue) return send({ type: 'goal.unqueue', place: unqueue });
  if (queue) return send({ type: 'goal.queue', goal: text ?? '' });
  return text === null ? null : send({ type: 'goal.set', goal: text });
}

async function beside(text: string, { json, yes }: GoalFlags): Promise<void> {
  const [{ ensureTrusted }, { environmentValues }] = await Promise.all([
    import('../trust.ts'),
    import('../../host/services/config-reading.ts'),
  ]);
  await ensureTrusted(projectToChange(), { yes });
  const { name, message } = await send({ type: 'goal.beside', goal: text, options: { config: environmentValues() } });
  if (json) printJson({ name, goal: text });
  else print(name);
  note(message);
}

/** A reset can be undone, so a script needs no `--yes`. */
export async function reset({ yes }: { yes?: boolean }): Promise<void> {
  projectToChange();
  await requireConsent('Clear all progress, and set every task back to pending?', yes || !canAsk());
  await sendAndPrint({ type: 'project.reset' });
}

export async function clean({ yes }: { yes?: boolean }): Promise<void> {
  const layout = projectToChange();
  await requireConsent(`Remove the project in ${layout.dir}, with its plan, log and config?`, yes);
  await send({ type: 'worktrees.clean' });
  const { trash, kept, shelf } = await (await import('../../host/services/clean.ts')).cleanProject(layout);
  print(`Removed the project. Your files and commits stay, and a copy of its state is in ${oneLine(trash)}`);
  const patches = shelf.filter((name) => name.endsWith('.patch'));
  if (patches.length > 0) note(`Its shelved work is there too, for git apply: ${listSome(patches, 10)}`);
  if (kept.length > 0) note(`Left in .cloop/, because they are not cloop's to remove: ${listSome(kept, 10)}`);
}
