import { print, printJson } from '../../screens/text/output.ts';
import { scoreLines } from '../../screens/text/scores.ts';
import { section } from '../../screens/text/tasks.ts';
import { invalid } from '../../state/model/common/errors.ts';
import { type CaseScore, PASSED } from '../../state/model/proof/score.ts';
import { EXIT } from '../exit.ts';
import { type JsonFlag, readCurrent, sendSlow } from '../project.ts';

interface Flags extends JsonFlag {
  plan?: boolean;
  spec?: boolean;
  judges?: string[];
}

export async function judge(id: number | undefined, { plan, spec, judges, json }: Flags): Promise<number> {
  const named = id ?? ((plan && 'plan') || (spec && 'spec'));
  if (id !== undefined && (plan || spec)) throw invalid('Name a task, or --plan, or --spec, and not two of them.');
  const subjects: (number | 'plan' | 'spec')[] = named
    ? [named]
    : readCurrent().project.plan.tasks.flatMap((task) =>
        task.kind === 'build' && task.landed !== null ? task.id : [],
      );
  if (subjects.length === 0) throw invalid('No task is done yet. To score the plan: cloop judge --plan');

  const all: (CaseScore & { task_id?: number })[] = [];
  for (const subject of subjects) {
    const scores = await sendSlow({ type: 'judge.run', subject, judges });
    all.push(...scores.map((score) => (typeof subject === 'number' ? { ...score, task_id: subject } : score)));
    if (!json)
      print(...section(typeof subject === 'number' ? `Task ${subject}` : `The ${subject}`, scores.flatMap(scoreLines)));
  }
  if (json) printJson(all);
  return all.every(({ final_status }) => final_status === PASSED) ? EXIT.ok : EXIT.failed;
}
