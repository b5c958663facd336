import { formatDuration, oneLine } from '../../state/model/common/text.ts';
import type { Verdict } from '../../state/model/plan/check.ts';
import type { CheckRecord } from '../../state/model/proof/evidence.ts';
import { formatCost } from '../../state/model/run/usage.ts';
import { VERDICTS } from '../../state/model/views/narrate.ts';
import type { Report, TaskReport } from '../../state/model/views/report.ts';
import { costOf } from '../../state/model/views/summary.ts';
import { attemptLabel } from '../words.ts';

export function reportMarkdown(report: Report): string {
  const { tasks } = report;
  const count = (keep: (task: TaskReport) => boolean): number => tasks.filter(keep).length;
  const tally = `${count((task) => task.status === 'done')} of ${tasks.length} tasks done, ${count((task) => task.proof === 'verified')} verified`;
  const overview = grid(
    ['Task', 'Status', 'Proof', 'Commit', 'Attempts', 'Time', 'Cost'],
    tasks.map((task) => [
      `${task.id}. ${text(task.title)}`,
      task.status,
      task.proof ?? '',
      task.commit?.slice(0, 7) ?? '',
      String(attemptsOf(task).length || task.attempts),
      formatDuration(task.duration_ms),
      formatCost(task.usage),
    ]),
  );
  const blocks = [
    `# ${text(report.goal)}`,
    `Status: ${report.status}. ${tally}. ${costOf(report)}.`,
    text(report.answer ?? ''),
    caveat(report),
    overview,
    list('Never passed, and so guarded nothing', report.never_green),
    list(
      'Waiting for you',
      report.questions.map(({ id, text }) => `${id}: ${text}`),
    ),
    ...specBlocks(report),
    ...judgeScoreBlocks(report),
  ];
  return `${[...blocks, ...tasks.flatMap(taskBlocks)].filter(Boolean).join('\n\n')}\n`;
}

function caveat({ status, tasks, unlanded_on, failing_since }: Report): string {
  if (unlanded_on) return `Some of its commits wait on ${text(unlanded_on)}, for \`cloop land\`.`;
  if (failing_since) return '**Some checks have failed since it completed.** `cloop verify` names them.';
  if (status === 'complete') return '';
  const allDone = tasks.length > 0 && tasks.every((task) => task.status === 'done');
  return allDone
    ? 'The goal is not complete: every task is done, but the final checks have yet to pass.'
    : 'The goal is not complete. Each proof is of the tree that its task made, and may not hold for the latest one.';
}

function specBlocks({ spec }: Report): string[] {
  if (!spec) return [];
  const words = { backed: 'backed by a proof', unproven: '**no proof backs it**', uncovered: '**no task covers it**' };
  const rows = spec.criteria.map(({ id, text: criterion, tasks, state }) => [
    id,
    text(criterion),
    tasks.join(', '),
    words[state],
  ]);
  return [`## The spec, ${text(spec.path)}`, grid(['Id', 'Criterion', 'Tasks', 'State'], rows)];
}

function judgeScoreBlocks({ judges }: Report): string[] {
  const rows = judges.map(({ judge, scores, mean, passed }) => [
    text(judge),
    `${passed} of ${scores.length}`,
    mean.toFixed(2),
    scores
      .slice(-12)
      .map((score) => score.toFixed(2))
      .join(' → '),
  ]);
  return rows.length > 0
    ? ['## Judges', grid(['Judge', 'Passed', 'Mean', 'Lowest score of each attempt, oldest first'], rows)]
    : [];
}

/** Counted as the goal's total is: those from before a retry too, and not those that a provider refused. */
function attemptsOf({ history }: TaskReport): TaskReport['history'] {
  return history.filter(({ outcome }) => outcome !== 'refused');
}

function taskBlocks(task: TaskReport): string[] {
  const { evidence, history } = task;
  const begun = attemptsOf(task);
  const setbacks = history.flatMap(({ step, setback }) =>
    setback ? `${attemptLabel(step, begun.findIndex((each) => each.step === step) + 1)} fell short: ${setback}` : [],
  );
  const outcome =
    task.result && task.commit ? `The worker's account: ${task.result}` : (task.result ?? task.note ?? '');
  return [
    `## ${task.id}. ${text(task.title)}`,
    `**${task.proof ?? task.status}**${task.commit ? ` in ${task.commit}` : ''}${evidence?.summary ? `: ${text(evidence.summary)}` : ''}. ${text(outcome)}`.trim(),
    list('Criteria', task.acceptance),
    grid(['Check', 'Of', 'Before', 'After', 'With only its new tests'], evidence?.checks.map(checkRow) ?? []),
    list(
      'Judges',
      evidence?.judges.flatMap(({ case_id, metrics, error }) =>
        error
          ? `${case_id} could not run: ${error}`
          : metrics.map(
              (each) =>
                `${case_id}, ${each.metric_name}: ${each.score} (needs ${each.threshold}). ${each.justification}`,
            ),
      ) ?? [],
    ),
    evidence?.files.length ? `Files: ${evidence.files.map(code).join(', ')}` : '',
    list('Notes', [...(evidence?.notes ?? []), ...setbacks]),
  ];
}

function checkRow({ scope, before, after, flaky, tests_only }: CheckRecord): string[] {
  const word = (verdict: Verdict | null): string => (verdict ? VERDICTS[verdict.status] : '');
  const command = code(after.command).replaceAll('|', '\\|');
  return [
    command,
    scope === 'neighbour' ? 'another task' : scope,
    word(before),
    word(after) + (flaky ? ' (flaky)' : ''),
    word(tests_only),
  ];
}

function grid(header: string[], rows: string[][]): string {
  if (rows.length === 0) return '';
  return [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

function list(heading: string, items: readonly string[]): string {
  return items.length > 0 ? `${heading}:\n\n${items.map((item) => `- ${text(item)}`).join('\n')}` : '';
}

/** Escapes text as one line of markdown, so it cannot render as HTML, a link or a table border. */
function text(value: string): string {
  return oneLine(value).replace(/[\\<>[\]|*]/g, '\\$&');
}

function code(value: string): string {
  const fence = '`'.repeat(Math.max(0, ...(value.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  const pad = fence.length > 1 ? ' ' : '';
  return fence + pad + oneLine(value) + pad + fence;
}
