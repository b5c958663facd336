/** Ranks files by relevance to the planner. Uses paths only, since there may be 100,000 files. */
import { isCode, testRole } from '../../gates/tamper/layout.ts';

const NOT_THE_PRODUCT =
  /(^|\/)(\.[^/]+|vendor|third[_-]party|node_modules|dist|generated|examples?|samples?|docs?|bench(marks?|es)?)\/|\.(min|pb|generated)\.\w+$/;
const WEIGHTS = { source: 1, test: 0.15, other: 0.05 };
/** The weight of each word of the goal, divided among the paths that contain it, so common words add little. */
const GOAL_WORD_WEIGHT = 30;
const FILLER = new Set('the and for with that this from into add make use when should not all new src lib'.split(' '));

export interface RankedFile {
  path: string;
  kind: keyof typeof WEIGHTS;
  weight: number;
}

/** Returns the files in the order of `paths`, each with its weight. */
export function rankFiles(paths: readonly string[], goal: string): RankedFile[] {
  const matches = new Map<string, RankedFile[]>(
    wordsOf(goal).flatMap((word) => (FILLER.has(word) ? [] : [[word, []]])),
  );
  const files = paths.map((path) => {
    const kind = kindOf(path);
    const file = { path, kind, weight: WEIGHTS[kind] };
    for (const word of new Set(wordsOf(path))) matches.get(word)?.push(file);
    return file;
  });
  for (const matching of matches.values())
    for (const file of matching) file.weight += (WEIGHTS[file.kind] * GOAL_WORD_WEIGHT) / matching.length;
  return files;
}

function kindOf(path: string): RankedFile['kind'] {
  const role = testRole(path);
  if (role) return role === 'data' ? 'other' : 'test';
  return isCode(path) && !NOT_THE_PRODUCT.test(path) ? 'source' : 'other';
}

/** Splits text into lower-case words without a plural `s`, so that `RateLimits` matches `rate limit`. */
function wordsOf(text: string): string[] {
  return (text.match(/[A-Z]?[a-z]{2,}|[A-Z]{3,}(?![a-z])/g) ?? [])
    .filter((word) => word.length > 2)
    .map((word) => word.toLowerCase().replace(/(?<=...[^is])s$/, ''));
}
