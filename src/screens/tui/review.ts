/** The user's work on one approval. It outlasts the dialog, until the approval is settled. */

import type { LineComment } from '../../state/model/plan/remarks.ts';
import type { Project } from '../../state/model/project.ts';
import { kindOf, type Question } from '../../state/model/run/question.ts';
import { type Diff, firstChange, readDiff } from './diff/read.ts';

export interface Review {
  /** The cursor, as an index into the diff's lines, and the first row in view. */
  line: number;
  top: number;
  zoomed: boolean;
  /** By line. */
  comments: Map<number, string>;
  /** What was typed and then put away with Esc. Null is the overall comment. */
  drafts: Map<number | null, string>;
  search: string;
}

/** By `reviewKey`. */
export type Reviews = Map<string, Review>;

/** Every project numbers its questions from 1. */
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

/** The other diffs are a tool's source and the user's own edits, whose lines are not those of a worker's change. */
export function takesComments({ task_id, topic }: Question): boolean {
  return task_id !== null && topic !== 'tool' && topic !== 'adopt';
}

/** All that the user has written and not sent, saved or not. */
export function unsentIn(review: Review | undefined): string[] {
  return review ? [...new Map([...review.comments, ...review.drafts]).values()] : [];
}

/** In the order of the diff, with its paths. */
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
