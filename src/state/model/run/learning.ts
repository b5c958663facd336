import * as z from 'zod';
import { matcherOf } from '../common/globs.ts';
import type { TaskSpec } from '../plan/task.ts';

export const LEARNING_FORMAT = 1;
const MOST_LEARNINGS = 50;
const LONGEST_PATTERN = 240;
const MOST_IN_A_PROMPT = 5;
const HELPFUL_RATE = 0.4;
const FLAG_AFTER = 3;
const DROP_AFTER = 8;

/** One short lesson. It is rated by whether the attempts that were given it passed the gates. */
export const learningSchema = z.object({
  format: z.literal(LEARNING_FORMAT),
  id: z.string(),
  text: z.string(),
  /** Where it applies. With none, it applies everywhere. */
  paths: z.array(z.string()),
  /** How often it was learned. */
  seen: z.number(),
  carried: z.number(),
  passed: z.number(),
  created_at: z.string(),
});
export type Learning = z.infer<typeof learningSchema>;
type Tally = Pick<Learning, 'carried' | 'passed'>;
export type Pattern = Pick<Learning, 'text' | 'paths'>;

/** Why a text cannot be a pattern, which may be shared with people who may not see the code. */
export function patternProblem(text: string): string | null {
  if (!text.trim()) return 'A pattern cannot be empty.';
  if (text.length > LONGEST_PATTERN) return `A pattern has at most ${LONGEST_PATTERN} characters. Shorten it.`;
  const code = /```|\n|=>|\)\s*[{;]|;\s*}|\b(const|let|var)\s+\w+\s*=/.test(text.trim());
  return code ? 'A pattern is one line of words and paths, and holds no code. Say it in words.' : null;
}

export function successRate({ carried, passed }: Tally): number | null {
  return carried > 0 ? passed / carried : null;
}

export function flagOf(learning: Tally): 'untested' | 'unhelpful' | null {
  const rate = successRate(learning);
  if (rate === null) return 'untested';
  return learning.carried >= FLAG_AFTER && rate < HELPFUL_RATE ? 'unhelpful' : null;
}

/** The learnings to drop: those that were tried and did not help, and the weakest of the rest beyond the cap. */
export function surplusOf(learnings: readonly Learning[]): Learning[] {
  const spent = (each: Learning): boolean => flagOf(each) === 'unhelpful' && each.carried >= DROP_AFTER;
  return [
    ...learnings.filter(spent),
    ...learnings
      .filter((each) => !spent(each))
      .sort(bestFirst)
      .slice(MOST_LEARNINGS),
  ];
}

export function sameLesson(a: string, b: string): boolean {
  const [left, right] = [wordsOf(a), wordsOf(b)];
  const shared = [...left].filter((word) => right.has(word)).length;
  return shared > 0 ? shared / Math.max(left.size, right.size) >= 0.8 : a === b;
}

/** The few worth a place in this task's prompt. A task that names no files may touch any. */
export function relevantTo(task: TaskSpec, learnings: readonly Learning[]): Learning[] {
  const brief = [task.title, task.description, ...task.acceptance, ...task.files, JSON.stringify(task.checks)].join(
    ' ',
  );
  const words = wordsOf(brief);
  const touches = (path: string): boolean => brief.includes(path) || matcherOf(task.files)(path);
  const scored = learnings.map((learning) => {
    const shared = [...wordsOf(learning.text)].filter((word) => word.length > 3 && words.has(word)).length;
    const cited = learning.paths.some(touches);
    const applies = cited || shared >= 2 || learning.paths.length === 0 || task.files.length === 0;
    return { learning, applies, score: shared + (cited ? 5 : 0) };
  });
  return scored
    .filter(({ applies }) => applies)
    .sort((a, b) => b.score - a.score || bestFirst(a.learning, b.learning))
    .slice(0, MOST_IN_A_PROMPT)
    .map(({ learning }) => learning);
}

function bestFirst(a: Learning, b: Learning): number {
  const worth = ({ passed, carried }: Learning): number => (passed + 1) / (carried + 2);
  return worth(b) - worth(a) || b.seen - a.seen || b.created_at.localeCompare(a.created_at);
}

function wordsOf(text: string): Set<string> {
  return new Set(text.toLowerCase().match(/[\p{L}\p{N}]+/gu));
}
