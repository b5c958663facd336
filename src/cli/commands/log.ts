import { followJournal } from '../../host/services/journal.ts';
import { stepLines } from '../../screens/text/log.ts';
import { note, print, printJson, warn } from '../../screens/text/output.ts';
import { invalid } from '../../state/model/common/errors.ts';
import { plural } from '../../state/model/common/text.ts';
import { type LoggedStep, stepsIn } from '../../state/model/run/journal.ts';
import { type JsonFlag, readCurrent } from '../project.ts';

interface Flags extends JsonFlag {
  last?: number;
  step?: number;
  grep?: string;
  lines?: number;
  all?: boolean;
  follow?: boolean;
}

export function log(flags: Flags): void {
  const { project, records } = readCurrent();
  const to = flags.follow ? records.journalLength() : undefined;
  const first = flags.all || flags.step ? 0 : project.steps_before + 1;
  const wanted = flags.step === undefined ? flags.last || Number.POSITIVE_INFINITY : 1;
  const steps: LoggedStep[] = [];
  let [seen, damaged, found] = [0, 0, false];
  for (const entry of records.journalFromEnd({ holding: '"step.ended"', to, onDamage: () => damaged++ })) {
    if (entry.type !== 'step.ended') continue;
    if (entry.step < first) break;
    seen++;
    found ||= entry.step === flags.step;
    if (steps.push(...matching(stepsIn([entry]), flags)) >= wanted) break;
  }
  steps.sort((a, b) => a.step - b.step);
  if (damaged > 0) warn(`Left out ${plural(damaged, 'damaged line')} of the journal.`);
  if (flags.step !== undefined && !flags.follow && !found)
    throw invalid(`--step ${flags.step} is not in the log, which has ${plural(seen, 'attempt')}. See: cloop log`);

  const show = (step: LoggedStep): void =>
    print(...(flags.json ? [JSON.stringify(step)] : stepLines(step, flags.lines ?? (flags.step ? 0 : 50))));
  const none =
    project.status === 'running'
      ? 'No attempt has ended yet. Wait for them with: cloop log --follow'
      : 'No attempts yet. Start with: cloop run';
  if (flags.json && !flags.follow) printJson(steps);
  else steps.forEach(show);
  if (to !== undefined) followJournal(records, to, (more) => matching(stepsIn(more), flags).forEach(show));
  else if (steps.length === 0 && !flags.json) note(seen > 0 ? 'No attempt matches.' : none);
}

function matching(steps: LoggedStep[], { step, grep = '' }: Flags): LoggedStep[] {
  return steps.filter(
    (each) =>
      each.step === (step ?? each.step) && `${each.task}\n${each.output}`.toLowerCase().includes(grep.toLowerCase()),
  );
}
