/**
 * The state of the user's review of one approval. It outlives the dialog, and is dropped when the approval is settled.
 */

import type { LineComment } from '../../state/model/plan/remarks.ts';
import type { Project } from '../../state/model/project.ts';
import { kindOf, type Question } from '../../state/model/run/question.ts';
import { type Diff, firstChange, readDiff } from './diff/read.ts';

export interface Review {
  /** `line` is the cursor, as an index into the diff's lines. `top` is the first row in view. */
  line: number;
  top: number;
  zoomed: boolean;
  /** Keyed by index into the diff's lines. */
  comments: Map<number, string>;
  /** Unsaved comments that were closed with Esc. The key null is the overall comment. */
  drafts: Map<number | null, string>;
  search: string;
}

/** Keyed by `reviewKey`. */
export type Reviews = Map<string, Review>;

/** Includes the project, because question ids are unique only within one. */
export function reviewKey(project: Pick<Project, 'id'>, question: string): string {
  return `${project.id} ${question}`;
}

export function hasDiff(question: Question): boolean {
  return kindOf(question) === 'approval' && Boolean(question.diff?.trim());
}

export function diffOf(question: Question): Diff {
  return readDiff(question.diff ?? '');
}

export function newReview(question: Question): Review {
  const line = firstChange(diffOf(question), 0);
  return { line, top: 0, zoomed: false, comments: new Map(), drafts: new Map(), search: '' };
}

/** Only a worker's change takes line comments. A tool's source and the user's own edits (`adopt`) do not. */
export function takesLineComments({ task_id, topic }: Question): boolean {
  return task_id !== null && topic !== 'tool' && topic !== 'adopt';
}

/** The comments and drafts that the user has not sent. */
export function unsentComments(review: Review | undefined): string[] {
  return review ? [...new Map([...review.comments, ...review.drafts]).values()] : [];
}

/** The saved comments in diff order, with their paths and line numbers. */
export function lineComments({ files, lines }: Diff, { comments }: Review): LineComment[] {
  return [...comments]
    .sort(([a], [b]) => a - b)
    .flatMap(([index, text]): LineComment[] => {
      const line = lines[index];
      const file = line && files[line.file];
      if (!file || !line.number) return [];
      return line.kind === 'removed'
        ? [{ path: file.oldPath, line: line.number, old: true, text }]
        : [{ path: file.path, line: line.number, text }];
    });
}
