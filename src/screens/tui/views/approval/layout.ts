/** Where the parts of a review go, and which rows of its diff are in view. */
import type { Question } from '../../../../state/model/run/question.ts';
import type { CommentDialog } from '../../dialog.ts';
import type { Diff } from '../../diff/read.ts';
import { drawField } from '../../draw/field.ts';
import { clamp, type Point, type Rect, splitColumns, splitRows } from '../../draw/geometry.ts';
import { clickable, prose, type Row, seg, space } from '../../draw/row.ts';
import { textArea } from '../../draw/scene.ts';
import { STYLE } from '../../draw/style.ts';
import { diffOf, hasDiff, newReview, type Review, reviewKey } from '../../review.ts';
import { inboxQuestions } from '../../selectors.ts';
import type { Model } from '../../state.ts';
import { GUTTER } from '../dialogs/box.ts';
import { type DiffRows, diffRows, gutterWidth } from '../diff.ts';
import { evidenceRows } from './evidence.ts';

const SIDE_BY_SIDE_FROM_WIDTH = 110;
/** In a shorter window, the files and evidence are hidden while a comment is typed. */
const ROOMY_HEIGHT = 18;
const FIELD_ROWS = 4;

export interface ReviewLayout {
  question: Question;
  review: Review;
  diff: Diff;
  rects: { diff: Rect; files?: Rect; evidence?: Rect; overall?: Rect };
  rows: DiffRows;
  top: number;
  height: number;
  /** The comment being typed. `fieldWidth` is the width of its text. */
  editor?: CommentDialog;
  fieldWidth: number;
  /** The text cursor within the diff's panel, while a line comment is typed. */
  cursor?: Point;
}

/** The question open in the inbox, if it is an approval with a diff. */
export function reviewedQuestion({ ui, view }: Model): Question | undefined {
  const dialog = ui.dialogs.findLast((each) => each.kind === 'inbox');
  return dialog && inboxQuestions(view.project).find((question) => question.id === dialog.id && hasDiff(question));
}

export function reviewLayout(model: Model, question: Question, body: Rect): ReviewLayout {
  const review = model.ui.reviews.get(reviewKey(model.view.project, question.id)) ?? newReview(question);
  const editor = model.ui.dialogs.findLast((each) => each.kind === 'comment');
  const diff = diffOf(question);
  const rects: ReviewLayout['rects'] =
    review.zoomed || (editor && body.height < ROOMY_HEIGHT) ? { diff: body } : rectsOf(question, diff, body);
  const width = rects.diff.width - 3;
  const indent = gutterWidth(diff);
  const fieldWidth = editor?.line === null ? textArea(rects.diff).width - GUTTER : width - indent - 2;
  const field = editor && drawField(editor.field, fieldWidth, FIELD_ROWS, 'What should be different here?');
  if (field && editor.line === null) {
    const needed = Math.min(Math.max(2, field.rows.length) + 2, rects.diff.height - 3);
    [rects.diff, rects.overall] = splitRows(rects.diff, rects.diff.height - needed);
  }

  const commentRows = (index: number, rows: Row[], style: string): [number, Row[]] => [
    index,
    rows.map((row) => clickable([space(indent), seg('┃ ', style), ...row], { kind: 'line', index })),
  ];
  const under = new Map([
    ...[...review.comments].map(([index, text]) =>
      commentRows(index, prose(text, width - indent - 2, STYLE.warning), STYLE.warning),
    ),
    ...[...review.drafts].flatMap(([index, text]) =>
      index === null ? [] : [commentRows(index, prose(`Draft: ${text}`, width - indent - 2, STYLE.muted), STYLE.muted)],
    ),
    ...(field && editor.line !== null ? [commentRows(editor.line, field.rows, STYLE.heading)] : []),
  ]);
  const rows = diffRows(diff, width, { cursor: review.line, under });
  const height = rects.diff.height - 2;
  const typing = field && editor.line !== null;
  const top = topOf(
    rows,
    typing ? { ...review, top: Math.max(review.top, rowAfterCursor(rows, review) - height) } : review,
    height,
  );
  const cursor = typing
    ? { x: indent + 2 + field.cursor.x, y: rowAfterCursor(rows, review) - field.rows.length + field.cursor.y - top }
    : undefined;
  return { question, review, diff, rects, rows, top, height, editor, fieldWidth, cursor };
}

function rowAfterCursor(rows: DiffRows, { line }: Review): number {
  return rows.rowOf(line + 1);
}

/**
 * The scroll position closest to `review.top` that shows the cursor's line and its comment. A taller line fills the
 * view.
 */
function topOf(rows: DiffRows, review: Review, height: number): number {
  const [start, end] = [rows.rowOf(review.line), rowAfterCursor(rows, review)];
  const spare = height - (end - start);
  const margin = clamp(Math.floor(spare / 4), 0, 2);
  const top =
    spare < 0 ? clamp(review.top, start, end - height) : clamp(review.top, end + margin - height, start - margin);
  return clamp(top, 0, rows.length - height);
}

/** Places the files and the evidence beside the diff, or above it in a narrow window. */
function rectsOf(question: Question, { files: { length } }: Diff, body: Rect): ReviewLayout['rects'] {
  if (body.width >= SIDE_BY_SIDE_FROM_WIDTH) {
    const [side, diff] = splitColumns(body, clamp(Math.round(body.width * 0.32), 36, 56));
    const [files, evidence] = splitRows(side, Math.min(length + 2, Math.floor(side.height * 0.4)));
    return { diff, files, evidence };
  }
  const listWidth = length > 1 ? Math.round(body.width * 0.36) : 0;
  const needed = Math.max(length, evidenceRows(question, body.width - listWidth - 4, true).length);
  const [strip, diff] = splitRows(body, Math.min(needed + 2, Math.floor(body.height * 0.35)));
  const [files, evidence] = splitColumns(strip, listWidth);
  return { diff, evidence, files: length > 1 ? files : undefined };
}
