import { END_TONES } from '../../state/model/narrate.ts';
import type { Project, RunEnd } from '../../state/model/project.ts';
import { type Summary, summarize } from '../../state/model/summary.ts';
import { groundsFor, type Task } from '../../state/model/task.ts';
import { oneLine, plainText } from '../../state/model/text.ts';
import { paint } from './output.ts';
import { gapLines, section, taskLines } from './tasks.ts';

const LONGEST_LIST = 30;

export function summaryLines(project: Project, end: RunEnd): string[] {
  const { proven, unproven, never_green, cost, next } = summarize(project);
  const outcome =
    end.kind === 'planned'
      ? section('Plan', taskLines(project))
      : [
          ...section('Proven', some(provenLines(project, proven))),
          ...section(
            'Not proven',
            some(unproven.map(({ task, why }) => `#${task.id} ${oneLine(task.title)} (${why})`)),
          ),
        ];
  return [
    '',
    paint[END_TONES[end.kind]](plainText(end.message)),
    ...outcome,
    ...section('Open in the spec', some(gapLines(project, { unproven: end.kind !== 'planned' }))),
    ...neverGreenLines(never_green),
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

export function neverGreenLines(commands: readonly string[]): string[] {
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

function some(lines: string[]): string[] {
  const rest = lines.length - LONGEST_LIST;
  return rest > 1 ? [...lines.slice(0, LONGEST_LIST), `and ${rest} more: cloop task list`] : lines;
}
