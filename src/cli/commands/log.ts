import { followJournal } from '../../host/services/journal.ts';
import { stepLines } from '../../screens/text/log.ts';
import { note, print, printJson, warn } from '../../screens/text/output.ts';
import { invalid } from '../../state/model/errors.ts';
import { type LoggedStep, stepsIn } from '../../state/model/steps.ts';
import { plural } from '../../state/model/text.ts';
import { type JsonFlag, read } from '../project.ts';

interface Flags extends JsonFlag {
  last?: number;
  step?: number;
  grep?: string;
  lines?: number;
  all?: boolean;
  follow?: boolean;
}

export function log(flags: Flags): void {
  const { project, records } = read();
  const { entries, skipped } = records.journal();
  if (skipped > 0) warn(`Left out ${plural(skipped, 'damaged line')} of the journal.`);
  const all = stepsIn(entries).filter(({ step }) => flags.all || flags.step || step > project.steps_before);
  if (flags.step !== undefined && !flags.follow && !all.some(({ step }) => step === flags.step))
    throw invalid(`Step ${flags.step} is not in the log, which has ${plural(all.length, 'step')}. See: cloop log`);
  const steps = matching(all, flags).slice(-(flags.last ?? 0));

  const show = (step: LoggedStep): void =>
    print(...(flags.json ? [JSON.stringify(step)] : stepLines(step, flags.lines ?? (flags.step ? 0 : 50))));
  const none =
    project.status === 'running'
      ? 'No step has ended yet. Wait for them with: cloop log --follow'
      : 'No steps yet. Start with: cloop run';
  if (flags.json && !flags.follow) printJson(steps);
  else steps.forEach(show);
  if (flags.follow)
    followJournal(records, entries.length + skipped, (more) => matching(stepsIn(more), flags).forEach(show));
  else if (steps.length === 0 && !flags.json) note(all.length > 0 ? 'No step matches.' : none);
}

function matching(steps: LoggedStep[], { step, grep = '' }: Flags): LoggedStep[] {
  return steps.filter(
    (each) =>
      each.step === (step ?? each.step) && `${each.task}\n${each.output}`.toLowerCase().includes(grep.toLowerCase()),
  );
}
