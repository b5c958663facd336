import { formatDuration, formatTime, oneLine, plainText } from '../../state/model/common/text.ts';
import { checkName, type Verdict } from '../../state/model/plan/check.ts';
import { coverageOf } from '../../state/model/plan/spec.ts';
import { groundsFor, isOpen, isOverdue, type Task } from '../../state/model/plan/task.ts';
import type { Project } from '../../state/model/project.ts';
import type { CheckRecord } from '../../state/model/proof/evidence.ts';
import type { Attempt } from '../../state/model/run/journal.ts';
import { formatCost } from '../../state/model/run/usage.ts';
import { OUTCOMES, type Tone, VERDICTS } from '../../state/model/views/narrate.ts';
import { decisiveAttempt } from '../../state/model/views/report.ts';
import { type DisplayStatus, taskStates } from '../../state/model/views/status.ts';
import { graphOf } from '../tui/views/graph.ts';
import { attemptLabel } from '../words.ts';
import { paint } from './output.ts';
import { scoreLines } from './scores.ts';
import { indented, table } from './table.ts';

const MARKS: Record<DisplayStatus, [mark: string, tone: Tone]> = {
  ready: ['[ ]', 'plain'],
  waiting: ['[ ]', 'quiet'],
  blocked: ['[ ]', 'warning'],
  asks: ['[?]', 'warning'],
  running: ['[~]', 'plain'],
  undelivered: ['[x]', 'warning'],
  done: ['[x]', 'good'],
  skipped: ['[-]', 'quiet'],
  failed: ['[!]', 'bad'],
  timed_out: ['[!]', 'bad'],
};
const LAST_LINES = 15;

export function taskLines(project: Project, tasks: readonly Task[] = project.plan.tasks): string[] {
  const states = taskStates(project);
  return table(
    tasks.map((task) => {
      const { display = 'ready', word = '' } = states.get(task.id) ?? {};
      const [mark, tone] = MARKS[display];
      const colour = paint[task.proof === 'unverified' || task.proof === 'stale' ? 'warning' : tone];
      const tags = task.tags.length > 0 ? paint.quiet(`  (${oneLine(task.tags.join(', '))})`) : '';
      return [`${colour(mark)} ${task.id}`, paint.quiet(`P${task.priority}`), colour(word), oneLine(task.title) + tags];
    }),
  );
}

export function graphLines(project: Project, tasks: readonly Task[]): string[] {
  const shown = new Set(tasks.map(({ id }) => id));
  const rows = graphOf(tasks.map((task) => ({ ...task, depends_on: task.depends_on.filter((id) => shown.has(id)) })));
  const lines = taskLines(
    project,
    rows.map(({ task }) => task),
  );
  return table(rows.map(({ left, right }, index) => [`${left}●${right}`, lines[index] ?? '']));
}

/** The spec's criteria that no task covers. With `unproven`, also the covered ones that have no proof yet. */
export function specGapLines({ spec, plan }: Project, { unproven }: { unproven: boolean }): string[] {
  return coverageOf(spec, plan.tasks).flatMap(({ id, text, tasks, state }) => {
    if (state === 'backed' || (state === 'unproven' && !unproven)) return [];
    return `${paint.warning(id)} ${oneLine(text)} (${state === 'uncovered' ? 'no task covers it' : `no proof yet from #${tasks.join(', #')}`})`;
  });
}

export function taskDetailLines(project: Project, task: Task, attempts: readonly Attempt[]): string[] {
  const word = taskStates(project).get(task.id)?.word ?? task.status;
  const evidence = decisiveAttempt(task, attempts)?.evidence;
  const facts = Object.entries({
    Status: task.status === 'done' ? `done, ${word}` : word,
    Evidence: groundsFor(task),
    Note: task.note,
    Waits: project.waiting?.tasks.includes(task.id) && project.waiting.reason,
    Priority: task.priority,
    Role: task.role,
    'Depends on': task.depends_on.join(', '),
    Files: task.files.join(', '),
    'May edit': task.may_edit.join(', '),
    Tags: task.tags.join(', '),
    Worker: task.race.join(' against ') || task.worker,
    'Time limit': task.max_minutes && formatDuration(task.max_minutes * 60_000),
    Deadline:
      task.deadline && `${formatTime(task.deadline)}${isOpen(task) && isOverdue(task, Date.now()) ? ', overdue' : ''}`,
    Covers: task.covers.join(', '),
    Commit: task.commit,
    Spent: task.steps.length > 0 && `${formatDuration(task.duration_ms)}, ${formatCost(task.usage)}`,
  }).flatMap(([name, value]) => (value ? [[paint.quiet(name), oneLine(String(value))]] : []));

  return [
    paint.strong(`#${task.id} ${oneLine(task.title)}`),
    ...table(facts),
    ...section('Description', paragraphs(task.description)),
    ...section(
      'Acceptance',
      task.acceptance.map((text) => `- ${oneLine(text)}`),
    ),
    ...section(
      'Checks',
      task.checks.map((check) => `$ ${oneLine(checkName(check))}`),
    ),
    ...section(
      'Remarks',
      task.annotations.map(({ time, author, text }) => oneLine(`${formatTime(time)}, ${author}: ${text}`)),
    ),
    ...section('Result', paragraphs(task.result ?? '')),
    ...section('Caveats', task.status === 'done' ? task.caveats.map((text) => oneLine(text)) : []),
    ...section(task.status === 'done' ? 'Proof' : 'Last verdicts', [
      ...table(evidence?.checks.map(checkRow) ?? []),
      ...(evidence?.judges.flatMap(scoreLines) ?? []),
      ...(evidence?.notes.map((text) => oneLine(text)) ?? []),
    ]),
    ...section(
      'Attempts',
      attempts.flatMap((attempt) => attemptLines(attempt, attempt === attempts.at(-1))),
    ),
  ];
}

export function section(heading: string, lines: readonly string[]): string[] {
  return lines.length > 0 ? ['', paint.strong(heading), ...indented(lines)] : [];
}

function paragraphs(text: string): string[] {
  return text.trim() ? plainText(text).trim().split('\n') : [];
}

function checkRow({ before, after, flaky }: CheckRecord): string[] {
  const word = ({ status }: Verdict): string => paint[status === 'passed' ? 'good' : 'bad'](VERDICTS[status]);
  return [
    before ? `${word(before)} before` : '',
    `${word(after)} after${flaky ? ' (flaky)' : ''}`,
    oneLine(after.command),
  ];
}

/** The end of the output, without stack frames, which would push the error itself out of view. */
function lastLines(output: string): string[] {
  return paragraphs(output)
    .filter((line) => !/^\s+at .*(:\d+:\d+|<anonymous>)\)?$/.test(line))
    .slice(-LAST_LINES);
}

function attemptLines({ step, ended, setback }: Attempt, isLast: boolean): string[] {
  const what = ended
    ? `${ended.worker} ${OUTCOMES[ended.outcome]} after ${formatDuration(ended.duration_ms)}`
    : 'at work';
  const output = isLast ? lastLines(setback?.output ?? '') : [];
  return [
    `${attemptLabel(step, ended?.attempt)}: ${what}`,
    ...indented(setback ? [`Not done: ${oneLine(setback.reason)}`, ...output.map((line) => paint.quiet(line))] : []),
  ];
}
