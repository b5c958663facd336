import { memo } from '../../draw/memo.ts';
import { prose, seg } from '../../draw/row.ts';
import { STYLE } from '../../draw/style.ts';
import { attemptsTab, notRunYet } from './tab.ts';

const rowsOf = memo((text: string, width: number) => prose(text, width));

export const prompt = attemptsTab((model, task, attempts, width) => {
  const last = attempts.at(-1);
  if (!last) return notRunYet(model, task, 'prompt', width);
  return {
    head: [[seg(`As given to the worker in step ${last.step}`, STYLE.muted)]],
    body: rowsOf(last.prompt, width),
  };
});
