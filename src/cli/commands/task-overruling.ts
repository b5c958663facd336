/** The commands with which the user overrules cloop's result for a task. */
import type { Command } from '../../machine/protocol.ts';
import { canAsk, confirm, requireConsent } from '../../screens/text/ask.ts';
import { note } from '../../screens/text/output.ts';
import { getTask } from '../../state/model/project.ts';
import { hasUnlandedWork, retryWarning } from '../../state/model/views/status.ts';
import { EXIT } from '../exit.ts';
import { projectToChange, readCurrent, sendAndPrint } from '../project.ts';

export function accept(task_id: number): Promise<number> {
  return landNow({ type: 'task.accept', task_id });
}

export async function done(task_id: number, { land, yes }: { land?: boolean; yes?: boolean }): Promise<number> {
  const offers = hasUnlandedWork(readCurrent().project, task_id);
  if (
    land ||
    (offers && !yes && canAsk() && (await confirm('Its work is in no commit. Land it as it is, unverified?')))
  )
    return landNow({ type: 'task.land', task_id });
  await sendAndPrint({ type: 'task.done', task_id });
  if (offers) note(`Its work is in no commit. To land it as it is, unverified: cloop task done ${task_id} --land`);
  return EXIT.ok;
}

export async function reset(task_id: number, { note: text, yes }: { note?: string; yes?: boolean }): Promise<void> {
  const warning = retryWarning(getTask(readCurrent().project, task_id));
  if (warning) note(warning);
  if (warning) await requireConsent('Try it again?', yes || !canAsk());
  await sendAndPrint({ type: 'task.retry', task_id, note: text });
}

/** Sends the command, then lands the task: in the run in progress, or else in a new run for this task alone. */
async function landNow(command: Command & { task_id: number }): Promise<number> {
  const [{ runOneTask }, { ensureTrusted }] = await Promise.all([import('../foreground.ts'), import('../trust.ts')]);
  await ensureTrusted(projectToChange());
  await sendAndPrint(command);
  return readCurrent().project.status === 'running'
    ? EXIT.ok
    : runOneTask(projectToChange(), command.task_id, { heal: false });
}
