import { goalDiffOf } from '../../host/services/git.ts';
import { diffLines, statLines } from '../../screens/text/diff.ts';
import { note, print, printJson, printRaw } from '../../screens/text/output.ts';
import { type JsonFlag, readCurrent } from '../project.ts';

export async function diff({ json, stat }: JsonFlag & { stat?: boolean }): Promise<void> {
  const { layout, project } = readCurrent();
  const text = await goalDiffOf(layout, project);
  if (json) printJson({ diff: text });
  else if (!text) note('No work has landed for this goal yet.');
  else if (stat) print(...statLines(text));
  else if (process.stdout.isTTY) print(...diffLines(text));
  else printRaw(text);
}
