import { oneLine, plainText } from '../../state/model/common/text.ts';
import { groundsFor, type Task } from '../../state/model/plan/task.ts';
import type { Project, RunEnd } from '../../state/model/project.ts';
import { END_TONES } from '../../state/model/views/narrate.ts';
import { type Summary, summarize } from '../../state/model/views/summary.ts';
import { paint } from './output.ts';
import { section, specGapLines, taskLines } from './tasks.ts';

const MAX_LISTED = 30;
const MAX_FAILURES = 5;

export function summaryLines(project: Project, end: RunEnd): string[] {
  const summary = summarize(project);
  const { proven, unproven, cost, next } = summary;
  const outcome =
    end.kind === 'planned'
      ? section('Plan', taskLines(project))
      : [
          ...section('Proven', truncated(provenLines(project, proven))),
          ...section(
            'Not proven',
            truncated(unproven.map(({ task, why }) => `#${task.id} ${oneLine(task.title)} (${why})`)),
          ),
        ];
  return [
    '',
    paint[END_TONES[end.kind]](plainText(end.message)),
    ...outcome,
    ...section('Open in the spec', truncated(specGapLines(project, { unproven: end.kind !== 'planned' }))),
    ...summaryDetailLines(summary),
    ...section('Spent', [cost]),
    ...section('Next', nextLines(next)),
  ];
}

function provenLines(project: Project, tasks: readonly Task[]): string[] {
  return taskLines(project, tasks).map((line, index) => {
    const grounds = tasks[index] && groundsFor(tasks[index]);
    return grounds ? `${line}  ${paint.quiet(`(${oneLine(grounds)})`)}` : line;
  });
}

/** The sections after the task list: failures, caveats, checks that never passed, and earlier and queued goals. */
export function summaryDetailLines({ failures, caveats, never_green, goals_before, queue }: Summary): string[] {
  const inFull = failures
    .slice(0, MAX_FAILURES)
    .flatMap(({ task, reason, output }) => [
      `#${task.id} ${oneLine(reason)}`,
      ...(output ? plainText(output).trim().split('\n') : []).map((line) => `  ${paint.quiet(line)}`),
    ]);
  return [
    ...section('Why it failed', inFull),
    ...section('Caveats', truncated(caveats.map(({ task, text }) => `#${task.id} ${oneLine(text)}`))),
    ...neverGreenLines(never_green),
    ...section(
      'Before this goal',
      goals_before.map(({ goal, outcome, cost }) =>
        oneLine(`${oneLine(goal, 80)}: ${oneLine(outcome, 300)} (${cost})`),
      ),
    ),
    ...section(
      'Queued',
      queue.map((goal, index) => `${index + 1}. ${oneLine(goal, 100)}`),
    ),
  ];
}

function neverGreenLines(commands: readonly string[]): string[] {
  return section(
    `Never passed, so ${commands.length === 1 ? 'it' : 'they'} guarded nothing`,
    commands.map((command) => paint.warning(oneLine(command))),
  );
}

export function nextLines(next: Summary['next']): string[] {
  return next.flatMap(({ what, command }) =>
    /[.?!…]$/.test(what) ? [what, `  ${paint.strong(command)}`] : `${what}: ${paint.strong(command)}`,
  );
}

function truncated(lines: string[]): string[] {
  const rest = lines.length - MAX_LISTED;
  return rest > 1 ? [...lines.slice(0, MAX_LISTED), `and ${rest} more: cloop task list`] : lines;
}
