import { sendOnce } from '../../host/connect.ts';
import { note, print, printJson, warn } from '../../screens/text/output.ts';
import { verifyLines } from '../../screens/text/verify.ts';
import { narrate } from '../../state/model/narrate.ts';
import { EXIT } from '../exit.ts';
import { controlled, type JsonFlag } from '../project.ts';

export async function verify(task_id: number | undefined, { json }: JsonFlag): Promise<number> {
  const result = await sendOnce(controlled(), { type: 'proof.verify', task_id }, 'foreground', (attachment) => {
    warn(...attachment.warnings);
    attachment.client.subscribe((event) => event.type === 'journal' && note(narrate(event.entry).text));
  });
  if (json) printJson(result);
  else print(...verifyLines(result));
  return result.ok ? EXIT.ok : EXIT.failed;
}
