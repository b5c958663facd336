import { print, printJson } from '../../screens/text/output.ts';
import { verifyLines } from '../../screens/text/verify.ts';
import { EXIT } from '../exit.ts';
import { type JsonFlag, sendSlow } from '../project.ts';

export async function verify(task_id: number | undefined, { json }: JsonFlag): Promise<number> {
  const result = await sendSlow({ type: 'proof.verify', task_id });
  if (json) printJson(result);
  else print(...verifyLines(result));
  return result.ok ? EXIT.ok : EXIT.failed;
}
