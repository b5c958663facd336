/** `checkpoint.md` and `user_context.md`: written by cloop, and edited by the user, whose blockers, next steps and own sections stay. */

import { digestOf } from '../model/common/digest.ts';
import { oneLine } from '../model/common/text.ts';
import type { UserNotes } from '../model/plan/remarks.ts';
import { hasFailed, type Task } from '../model/plan/task.ts';
import { openQuestions, type Project } from '../model/project.ts';
import { outcomeOf } from '../model/run/iterations.ts';
import type { Question } from '../model/run/question.ts';
import { refuseNewer } from './stored.ts';

const NOTEBOOK_FORMAT = 1;
const LONGEST_LIST = 30;
const NONE = '- _(none)_';
const SHARED = ['blockers', 'next steps'];
const OURS = ['goal', 'completed', 'in progress', 'iteration log', ...SHARED];
/** The stamp lists cloop's own lines in the shared sections, so that any other line is known to be the user's. */
const STAMP = /^<!-- cloop format (\d+)\b(.*?)-->$/m;

const CONTEXT_HEADER = `# User Context

<!-- cloop format ${NOTEBOOK_FORMAT}. Your answers are added below. Whatever you write here goes into every later prompt. -->
`;

/** `earlier` gives the goals before this one. */
export function userNotes(
  project: Project,
  checkpoint: string,
  context: string,
  earlier: () => Project[] = () => [],
): UserNotes {
  const { theirs } = readCheckpoint(checkpoint);
  const without = (notes: string, goal: Project): string =>
    answered(goal).reduce((text, each) => text.replace(entryOf(each).trim(), ''), notes);
  // Leave out recorded answers: this goal's reach the prompts separately, and an earlier goal's do not apply.
  const rest = without(normalised(context), project);
  const own = rest.includes('**Question:**') ? earlier().reduce(without, rest) : rest;
  return {
    next_steps: theirs('next steps'),
    blockers: theirs('blockers'),
    context: own
      .replace(STAMP, '')
      .replace(/^\s*# User Context\n/i, '')
      .replace(/\n{3,}/g, '\n\n')
      .trim(),
  };
}

export function checkpointText(project: Project, present: string): string {
  const { theirs, foreign } = readCheckpoint(present);
  const { tasks } = project.plan;
  const { loop } = project;
  const named = (task: Task): string => `#${task.id} ${task.title}`;
  const done = tasks
    .filter(({ status }) => status === 'done')
    .map((task) => `${named(task)} (${task.proof ?? task.kind})`);
  const blockers = bullets([
    ...openQuestions(project).map(({ id, text }) => `Waiting for the developer (${id}): ${text}`),
    ...tasks.filter(hasFailed).map((task) => `${named(task)} failed: ${task.result}`),
    ...(loop?.blockers ?? []),
  ]);
  const next = bullets([...tasks.filter(({ status }) => status === 'pending').map(named), ...(loop?.next_steps ?? [])]);
  const section = (heading: string, lines: readonly string[]): string =>
    `## ${heading}\n\n${lines.length > 0 ? lines.join('\n') : NONE}`;
  const digests = [...blockers, ...next].map(mark).join(' ');
  const blocks = [
    '# Checkpoint',
    `<!-- cloop format ${NOTEBOOK_FORMAT}. What you add under Blockers or Next Steps stays, and is obeyed. ${digests} -->`,
    section('Goal', [project.goal.replace(/^#/gm, '\\#')]),
    `**Phase:** ${loop?.phase ?? project.phase}  \n**Status:** ${project.status}`,
    section('Completed', bullets(done.reverse()).reverse()),
    section('In Progress', bullets(tasks.filter(({ status }) => status === 'in_progress').map(named))),
    section('Blockers', [...theirs('blockers'), ...blockers]),
    section('Next Steps', [...theirs('next steps'), ...next]),
    ...foreign,
    section('Iteration Log', logOf(project)),
  ];
  return `${blocks.join('\n\n')}\n`;
}

/** The context file with the answers that are new in `after`, or null if there are none. */
export function contextText(before: Project, after: Project, present: () => string): string | null {
  if (before.questions === after.questions) return null;
  const known = new Set(answered(before).map(entryOf));
  const entries = answered(after)
    .map(entryOf)
    .filter((entry) => !known.has(entry));
  return entries.length > 0 ? `${present().trimEnd() || CONTEXT_HEADER.trimEnd()}\n${entries.join('')}` : null;
}

function answered({ questions }: Project): Question[] {
  return questions.filter(({ status }) => status === 'answered');
}

function entryOf({ id, text, answer }: Question): string {
  return `\n## ${id}\n\n**Question:** ${oneLine(text)}\n\n**Answer:** ${answer}\n`;
}

function logOf(project: Project): string[] {
  if (project.loop) {
    return project.loop.log.slice(-LONGEST_LIST).map((iteration) => {
      const { status, output } = outcomeOf(project, iteration);
      const what = [oneLine(iteration.subject, 200), oneLine(output, 400)].filter(Boolean).join(' → ');
      return `- ${iteration.number}. ${iteration.action} (${status})${what && `: ${what}`}`;
    });
  }
  return project.plan.tasks
    .filter(({ finished_at }) => finished_at !== null)
    .sort((a, b) => ((a.finished_at ?? '') < (b.finished_at ?? '') ? -1 : 1))
    .slice(-LONGEST_LIST)
    .map(({ id, status, result, finished_at }) =>
      oneLine(`- ${finished_at} #${id} ${status}${result ? `: ${result}` : ''}`, 400),
    );
}

function bullets(items: readonly string[]): string[] {
  const rest = items.length - LONGEST_LIST;
  const shown = items.slice(0, LONGEST_LIST).map((item) => oneLine(`- ${item}`, 400));
  return rest > 0 ? [...shown, `- and ${rest} more`] : shown;
}

/** Identifies a line, whichever bullet character an editor has given it. */
function mark(line: string): string {
  return digestOf(line.trim().replace(/^[*+]/, '-')).slice(0, 6);
}

function normalised(text: string): string {
  return text.replace(/\r\n?/g, '\n');
}

/** `foreign` holds the sections that cloop did not write. In another tool's checkpoint, that includes its history. */
function readCheckpoint(text: string): { theirs(heading: string): string[]; foreign: string[] } {
  const [, format, digests = ''] = STAMP.exec(normalised(text)) ?? [];
  refuseNewer({ format: Number(format ?? 0) }, NOTEBOOK_FORMAT, '.cloop/checkpoint.md');
  const ours = new Set(digests.split(' '));
  const sections = normalised(text)
    .split(/^## +/m)
    .slice(1)
    .map((section) => {
      const [heading = '', ...lines] = section.trim().split('\n');
      return { heading, key: heading.trim().toLowerCase(), lines };
    });
  const isContent = (line: string): boolean => line.trim() !== '' && !/^[-*] [_*]\(.*\)[_*]\s*$/.test(line);
  const foreign = sections.flatMap(({ heading, key, lines }) => {
    const inherited = !format && (key === 'completed' || key === 'iteration log') && lines.some(isContent);
    if (OURS.includes(key) && !inherited) return [];
    return [`## ${heading}${inherited ? ' (earlier)' : ''}`, ...lines].join('\n');
  });
  const theirs = (heading: string): string[] =>
    sections.flatMap(({ key, lines }) =>
      key === heading ? lines.filter((line) => isContent(line) && !ours.has(mark(line))) : [],
    );
  return { theirs, foreign };
}
