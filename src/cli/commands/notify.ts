import { tryEndpoints } from '../../host/services/notify/trial.ts';
import { projectAbove } from '../../host/services/project.ts';
import { complain, print, warn } from '../../screens/text/output.ts';
import { EXIT } from '../exit.ts';
import { currentLayout, readCurrent } from '../project.ts';
import { ensureTrusted } from '../trust.ts';

export async function test(): Promise<number> {
  const layout = currentLayout();
  await ensureTrusted(layout);
  const goal = projectAbove(process.cwd()) ? readCurrent().project.goal : '';
  const { results, problems, warnings } = await tryEndpoints(layout, goal);
  warn(...warnings);
  for (const problem of problems) complain(problem);
  for (const { key, signed, delivery } of results) {
    if (delivery.delivered) print(`Sent to notify.${key}${signed ? ', signed' : ''}`);
    else complain(`Not sent to notify.${key}: ${delivery.problem}. Check its address, and that the receiver is up.`);
  }
  if (problems.length > 0) return EXIT.invalid;
  return results.every(({ delivery }) => delivery.delivered) ? EXIT.ok : EXIT.failed;
}
