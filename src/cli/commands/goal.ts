import { canAsk, requireConsent } from '../../screens/text/ask.ts';
import { note, print, printJson } from '../../screens/text/output.ts';
import { isOpen } from '../../state/model/task.ts';
import { listSome, oneLine, plainText } from '../../state/model/text.ts';
import { controlled, type JsonFlag, read, send, tell } from '../project.ts';

export async function goal(words: string[], { json }: JsonFlag): Promise<void> {
  const result = words.length > 0 ? await send({ type: 'goal.set', goal: words.join(' ') }) : null;
  const { project } = read();
  if (json) printJson({ goal: project.goal });
  else print(result ? oneLine(result.message) : plainText(project.goal));
  if (result && project.plan.tasks.some(isOpen)) note('The plan is as it was. To make a new one: cloop run --replan');
}

/** It can be undone, so a script needs no `--yes`. */
export async function reset({ yes }: { yes?: boolean }): Promise<void> {
  controlled();
  await requireConsent('Clear all progress, and set every task back to pending?', yes || !canAsk());
  await tell({ type: 'project.reset' });
}

export async function clean({ yes }: { yes?: boolean }): Promise<void> {
  const layout = controlled();
  await requireConsent(`Remove the project in ${layout.dir}, with its plan, log and config?`, yes);
  await send({ type: 'worktrees.clean' });
  const { trash, kept, shelf } = await (await import('../../host/services/clean.ts')).cleanProject(layout);
  print(`Removed the project. Your files and commits stay, and a copy of its state is in ${oneLine(trash)}`);
  const patches = shelf.filter((name) => name.endsWith('.patch'));
  if (patches.length > 0) note(`Its shelved work is there too, for git apply: ${listSome(patches, 10)}`);
  if (kept.length > 0) note(`Left in .cloop/, because they are not cloop's to remove: ${listSome(kept, 10)}`);
}
