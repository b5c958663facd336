/** Turns the judges' findings into GitHub reviews. */
import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import type { Publishing } from '../../../providers/git/history/publishing.ts';
import type { Review } from '../../../providers/github/index.ts';
import { oneLine, plural } from '../../../state/model/common/text.ts';
import type { Project } from '../../../state/model/project.ts';
import type { Report } from '../../../state/model/views/report.ts';
import { withoutMentions } from './body.ts';
import type { PushRange } from './push-range.ts';

export const FINDING_MARK = '<!-- cloop:finding';
/** With the length limits on each finding, this keeps a review's body within GitHub's limit. */
const MOST_PER_REVIEW = 30;
/** GitHub accepts inline comments only on lines in its diff, which has this many lines of context. */
const CONTEXT_LINES = 3;

export interface Finding {
  id: string;
  task_id: number;
  /** Relative to the project root. `path` and `line` refer to the files as the judge saw them. */
  path: string;
  line: number;
  text: string;
  /** The judge that reported the finding, and its verdict. */
  source: string;
}

/**
 * The findings in the proof of each done task. Attempts that did not land are not in the diff, so theirs are omitted.
 */
export function findingsIn({ tasks }: Pick<Report, 'tasks'>): Finding[] {
  const all = tasks
    .filter(({ status }) => status === 'done')
    .flatMap(({ id: task_id, evidence }) =>
      (evidence?.judges ?? []).flatMap(({ case_id, metrics }) =>
        metrics.flatMap(({ metric_name, score, threshold, justification, findings }) =>
          findings.map(({ path, line, text }) => ({
            id: createHash('sha256')
              .update(JSON.stringify([task_id, path, line, text]))
              .digest('hex')
              .slice(0, 16),
            ...{ task_id, path, line, text },
            source: `Judge ${case_id} on task ${task_id}, ${metric_name}: ${score} (needs ${threshold}). ${justification}`,
          })),
        ),
      ),
    );
  return [...new Map(all.map((finding) => [finding.id, finding])).values()];
}

export function notYetIn(reviewTexts: string, findings: readonly Finding[]): Finding[] {
  return findings.filter(({ id }) => !reviewTexts.includes(id));
}

/** Builds the reviews. A finding whose line was later rewritten, or is outside the diff, goes in the review's body. */
export async function reviewsOf(
  git: Publishing,
  project: Project,
  range: PushRange,
  findings: readonly Finding[],
): Promise<Review[]> {
  const reviews: Review[] = [];
  for (let from = 0; from < findings.length; from += MOST_PER_REVIEW) {
    const batch = findings.slice(from, from + MOST_PER_REVIEW);
    const comments: Review['comments'] = [];
    const others: string[] = [];
    for (const finding of batch) {
      const place = await placeOf(git, project, range, finding);
      const [text, source] = [shown(finding.text, 1000), shown(finding.source, 600)];
      if (place) comments.push({ ...place, side: 'RIGHT', body: `${text}\n\n> ${source}\n\n${FINDING_MARK} -->` });
      else others.push(`- ${shown(`${finding.path}:${finding.line}`, 200)}: ${text} (${source})`);
    }
    const body = [
      `cloop's judges, which are models, made ${plural(batch.length, 'finding')}.`,
      others.length > 0 && `Not on a line of this diff:\n\n${others.join('\n')}`,
      `${FINDING_MARK}s ${batch.map(({ id }) => id).join(' ')} -->`,
    ];
    reviews.push({ commit_id: range.tip, body: body.filter(Boolean).join('\n\n'), comments });
  }
  return reviews;
}

async function placeOf(
  git: Publishing,
  project: Project,
  { fork, tip }: PushRange,
  finding: Finding,
): Promise<{ path: string; line: number } | null> {
  const judged = project.plan.tasks.find(({ id }) => id === finding.task_id)?.change?.tree;
  if (!judged) return null;
  // A judge's path may be relative to the project or to the repository.
  for (const path of new Set([posix.join(git.prefix, finding.path), posix.normalize(finding.path)])) {
    const [since, whole] = await Promise.all([
      git.patch(judged, tip, path, 0),
      git.patch(fork, tip, path, CONTEXT_LINES),
    ]);
    const line = since === null ? null : lineAfter(since, finding.line);
    const isFile = whole?.match(/^diff --git /gm)?.length === 1;
    const hunks = isFile && !path.endsWith('/') ? hunksOf(whole) : [];
    if (line && hunks.some(({ to, added }) => line >= to && line < to + added)) return { path, line };
  }
  return null;
}

/** Maps a line number through a patch that has no context lines. Returns null if the patch replaces the line. */
export function lineAfter(patch: string, line: number): number | null {
  let moved = line;
  for (const { from, removed, added } of hunksOf(patch)) {
    if (line >= from && line < from + removed) return null;
    if (line > from) moved += added - removed;
  }
  return moved;
}

function hunksOf(patch: string): { from: number; removed: number; to: number; added: number }[] {
  const headers = patch.matchAll(/^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/gm);
  return [...headers].map(([, from, removed = '1', to, added = '1']) => ({
    from: Number(from),
    removed: Number(removed),
    to: Number(to),
    added: Number(added),
  }));
}

/** Reduces text to one line, with HTML, images, links and mentions escaped. */
function shown(text: string, limit: number): string {
  const escaped = oneLine(text).replace(/(`+).*?\1|[\\<[]/g, (match) => (match.length === 1 ? `\\${match}` : match));
  return oneLine(withoutMentions(escaped), limit);
}
