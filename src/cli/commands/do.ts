import { projectAbove } from '../../host/services/project.ts';
import { print } from '../../screens/text/output.ts';
import { invalid } from '../../state/model/common/errors.ts';
import { EXIT } from '../exit.ts';
import { runOneTask } from '../foreground.ts';
import { currentLayout, readCurrent, send } from '../project.ts';
import { ensureTrusted } from '../trust.ts';

export async function doNow(
  words: string[],
  { check = [], yes }: { check?: string[]; yes?: boolean },
): Promise<number> {
  const text = words.join(' ').trim();
  if (!text) throw invalid('Say what to do. For example: cloop do "Fix the typo in the README"');
  const layout = currentLayout();
  await ensureTrusted(layout, { yes });
  if (!projectAbove(process.cwd()))
    await (await import('../../host/services/init.ts')).initProject(layout, { goal: text });
  const { task_id } = await send({ type: 'task.do', text, checks: check });
  if (readCurrent().project.status !== 'running') return runOneTask(layout, task_id, { config: { mode: 'plan' } });
  print(`Added task ${task_id} to the run in progress. It goes next. Follow it with: cloop tui`);
  return EXIT.ok;
}
