import { oneLine } from '../../state/model/common/text.ts';
import { openQuestions, type Project, withRunTime } from '../../state/model/project.ts';
import { outageLines } from '../../state/model/run/outage.ts';
import { type Configured, currentEnd, isFailingSince, isInPlace, tally } from '../../state/model/views/status.ts';
import { costOf, summarize } from '../../state/model/views/summary.ts';
import { paint } from './output.ts';
import { questionContextLines } from './question.ts';
import { nextLines, summaryDetailLines } from './summary.ts';
import { table } from './table.ts';
import { section, specGapLines, taskLines } from './tasks.ts';

const IN_PLACE_WARNING = "in place, so edits made while a worker runs count as the worker's";

export function statusLines(project: Project, configured: Configured, hostPid: number | null): string[] {
  const { tasks } = project.plan;
  const running = project.status === 'running';
  const end = currentEnd(project);
  const facts = [
    ['Goal', oneLine(project.goal)],
    ['Status', statusWords(project, hostPid)],
    ...(end ? [['Last run', oneLine(withoutOutput(end.message))]] : []),
    ['Provider', configured.provider],
    ...(isInPlace(project, configured) ? [['Works', paint.warning(IN_PLACE_WARNING)]] : []),
    ...(running && project.waiting ? [['To land', project.waiting.reason]] : []),
    ...outageLines(project, Date.now()).map((line) => ['Waiting', line]),
    ...(project.loop
      ? [['Supervisor', `${project.loop.phase}, iteration ${project.loop.log.at(-1)?.number ?? 0}`]]
      : []),
    ['Progress', progressWords(project)],
    ['Spent', costOf(running ? withRunTime(project, new Date()) : project)],
  ];
  const summary = summarize(project);
  const next = summary.next.filter(({ command }) => !(running && command.startsWith('cloop run')));
  return [
    ...table(facts.map(([name = '', value = '']) => [paint.quiet(name), value])),
    ...section('Tasks', taskLines(project)),
    ...section('Open in the spec', tasks.length > 0 ? specGapLines(project, { unproven: false }) : []),
    ...summaryDetailLines(summary),
    ...openQuestions(project).flatMap((question) =>
      section(`Context for ${question.id}`, questionContextLines(question)),
    ),
    ...section('Next', nextLines(next)),
  ];
}

function progressWords({ plan, answer }: Project): string {
  const { done, skipped, total } = tally(plan.tasks);
  if (total === 0) return answer ? 'it needs no change' : 'no plan yet';
  return `${done}/${total} tasks complete${skipped > 0 ? `, ${skipped} skipped` : ''}`;
}

function statusWords(project: Project, hostPid: number | null): string {
  const { status, phase } = project;
  if (status === 'running') return `running (${phase}, pid ${hostPid})`;
  if (isFailingSince(project)) return 'complete (failing now)';
  return currentEnd(project)?.kind === 'needs_user' ? `${status} (needs you)` : status;
}

/** Shortens a long message to its first line (the cause) and last line (the remedy). Program output lies between. */
function withoutOutput(message: string): string {
  const lines = message.split('\n');
  return lines.length > 3 ? `${lines[0]} … ${lines.at(-1)}` : message;
}
