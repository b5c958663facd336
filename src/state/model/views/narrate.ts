import { formatDuration, formatTime, listSome, oneLine, plural } from '../common/text.ts';
import { fallsShort, lowestScore, PASSED, SCORE_WORDS } from '../proof/score.ts';
import type { JournalEvent } from '../run/journal.ts';
import { describeOutage } from '../run/outage.ts';
import { formatCost } from '../run/usage.ts';

export type Tone = 'plain' | 'quiet' | 'good' | 'warning' | 'bad';

export interface Narration {
  /** One line of plain text. */
  text: string;
  tone: Tone;
}

const PHASES = {
  clarify: 'Looking for what is unclear in the goal',
  plan: 'Making a plan',
  execute: 'Working through the plan',
  verify: 'Checking the final tree',
};
export const OUTCOMES = {
  claimed: 'says it is done',
  failed: 'failed',
  question: 'has a question',
  timed_out: 'ran out of time',
  refused: 'could not work',
  stopped: 'was stopped',
};
const TREES = {
  base: 'before',
  change: 'after',
  tests_only: 'with only its new tests, which must fail',
  emptied: 'with its new code emptied, which must fail',
  unedited: 'without its edits to protected files',
  final: 'final',
};
export const VERDICTS = { passed: 'green', failed: 'red', could_not_run: 'could not run' };
export const END_TONES = {
  complete: 'good',
  planned: 'good',
  paused: 'warning',
  needs_user: 'warning',
  failed: 'bad',
} as const;

/** A journal entry in words. Every screen uses the same wording. */
export function narrate(entry: JournalEvent): Narration {
  const [tone, text] = words(entry);
  return { tone, text: oneLine(text) };
}

function words(entry: JournalEvent): [Tone, string] {
  switch (entry.type) {
    case 'run.started': {
      const checks = entry.checks.join(', ') || 'none found';
      return [
        'plain',
        `Worker: ${entry.worker}. Permissions: ${entry.permissions}. Project checks: ${checks}.${entry.billing ? ` Billing: ${entry.billing.replace(/\.$/, '')}.` : ''}`,
      ];
    }
    case 'run.phase':
      return ['plain', PHASES[entry.phase]];
    case 'run.ended':
      return [END_TONES[entry.kind], entry.message];
    case 'supervisor.replied':
      return [
        'quiet',
        `The supervisor ${entry.refused ? 'gave no reply' : 'replied'} (${entry.purpose}, ${formatCost(entry.usage)})`,
      ];
    case 'supervisor.decided': {
      const what = [entry.action, oneLine(entry.subject, 100)].filter(Boolean).join(': ');
      return [
        'plain',
        `Iteration ${entry.iteration} (${entry.phase}), ${what}${entry.reasoning && `. Why: ${oneLine(entry.reasoning, 300)}`}`,
      ];
    }
    case 'provider.refused':
      return [
        'warning',
        `${describeOutage(entry.provider, entry)}. Next try: ${formatTime(entry.until)}. ${entry.message}`,
      ];
    case 'judge.scored': {
      const { case_id, final_status, error } = entry.score;
      const owner = entry.task_id === null ? '' : `#${entry.task_id} `;
      const short = entry.score.metrics.find(fallsShort);
      const why = short && `${short.score} of ${short.threshold} needed: ${oneLine(short.justification, 300)}`;
      const detail = error ?? why ?? lowestScore(entry.score)?.toFixed(2);
      return [
        final_status === PASSED ? 'quiet' : 'bad',
        `${owner}judge ${case_id}: ${SCORE_WORDS[final_status]} (${detail})`,
      ];
    }
    case 'plan.edited':
      return ['plain', `${entry.reason} (plan v${entry.version}, by ${entry.author})`];
    case 'question.asked':
      return [
        'warning',
        `${entry.task_id === null ? 'The supervisor' : `#${entry.task_id}`} asks (${entry.id}): ${entry.text}`,
      ];
    case 'question.settled':
      return ['quiet', `${entry.id} ${entry.status}${entry.answer && `: ${entry.answer}`}`];
    case 'worker.waiting':
      return ['warning', `#${entry.task_id} its worker waits for you at a dialog of its own: ${entry.title}`];
    case 'step.started':
      return ['plain', `#${entry.task_id} ${entry.title} (attempt ${entry.attempt}, ${entry.worker})`];
    case 'step.ended':
      return [
        'quiet',
        `#${entry.task_id} the worker ${OUTCOMES[entry.outcome]} after ${formatDuration(entry.duration_ms)}`,
      ];
    case 'check.ran': {
      const alarming = entry.status !== 'passed' && (entry.on === 'change' || entry.on === 'final');
      const owner = entry.task_id === null ? '' : `#${entry.task_id} `;
      return [alarming ? 'bad' : 'quiet', `${owner}${TREES[entry.on]}: ${VERDICTS[entry.status]}, ${entry.command}`];
    }
    case 'task.setback':
      return ['warning', `#${entry.task_id} not done: ${entry.reason}`];
    case 'task.done': {
      const commit = entry.commit ? ` (${entry.commit.slice(0, 7)})` : '';
      return [
        entry.proof === 'unverified' ? 'warning' : 'good',
        `#${entry.task_id} done${entry.proof ? `, ${entry.proof}` : ''}: ${entry.title}${commit}`,
      ];
    }
    case 'task.failed':
      return ['bad', `#${entry.task_id} failed: ${entry.reason}`];
    case 'task.interrupted':
      return ['warning', `#${entry.task_id} is pending again: ${entry.reason}`];
    case 'task.shelved':
      return [
        'warning',
        `#${entry.task_id} shelved ${plural(entry.files.length, 'file')} under ${entry.ref}: ${listSome(entry.files, 8)}`,
      ];
    case 'command.sent':
      return ['quiet', `${entry.user} sent ${entry.command}${entry.target ? ` (${entry.target})` : ''}`];
    case 'notice':
      return [entry.level === 'warning' ? 'warning' : 'plain', entry.message];
  }
}

/** True for entries that the log shows but a run's progress output leaves out. */
export function isRoutine(entry: JournalEvent): boolean {
  return entry.type === 'supervisor.replied';
}
