import { oneLine, plainText, plural } from '../../state/model/common/text.ts';
import type { LoggedStep } from '../../state/model/run/journal.ts';
import { OUTCOMES } from '../../state/model/views/narrate.ts';
import { attemptLabel } from '../words.ts';
import { paint } from './output.ts';
import { indented } from './table.ts';

/** Prints one attempt. Output longer than `limit` lines loses its middle; a limit of 0 keeps it all. */
export function stepLines(step: LoggedStep, limit: number): string[] {
  const lines = step.output ? plainText(step.output).split('\n') : [];
  const cut = limit > 0 ? lines.length - limit : 0;
  if (cut > 0)
    lines.splice(Math.floor(limit / 2), cut, paint.quiet(`… ${plural(cut, 'line')} left out (--lines 0 shows all)`));
  return [
    paint.strong(`${attemptLabel(step.step, step.attempt)}: #${step.task_id} ${oneLine(step.task)}`),
    paint.quiet(`${step.time}  ${step.worker} ${OUTCOMES[step.outcome]} after ${step.duration}`),
    ...indented(lines),
    '',
  ];
}
