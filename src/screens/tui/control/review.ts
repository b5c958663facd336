/** What the keys do in the review of a diff. */
import { invalid } from '../../../state/model/common/errors.ts';
import type { CommentDialog } from '../dialog.ts';
import { firstChange, type Unit } from '../diff/read.ts';
import { newField } from '../draw/field.ts';
import { clamp } from '../draw/geometry.ts';
import type { ActionIn } from '../keys/table.ts';
import { reviewKey, takesLineComments } from '../review.ts';
import { type ReviewLayout, reviewedQuestion, reviewLayout } from '../views/approval/layout.ts';
import { layoutOf } from '../views/layout.ts';
import type { App } from './app.ts';
import { tryChange } from './shell.ts';

export const REVIEW_ACTIONS: Record<ActionIn<'review'>, (app: App) => unknown> = {
  'review.comment': editComment,
  'review.delete': deleteComment,
  'review.next_comment': nextComment,
  'review.next_file': (app) => jump(app, 'file', 1),
  'review.previous_file': (app) => jump(app, 'file', -1),
  'review.next_hunk': (app) => jump(app, 'hunk', 1),
  'review.previous_hunk': (app) => jump(app, 'hunk', -1),
  'review.page_down': (app) => pageReview(app, 1),
  'review.page_up': (app) => pageReview(app, -1),
  'review.top': (app) => scrollReview(app, -Number.MAX_SAFE_INTEGER),
  'review.bottom': (app) => scrollReview(app, Number.MAX_SAFE_INTEGER),
  'review.find': (app) =>
    app.open({ kind: 'find', label: 'Search', field: newField(), submit: (text) => search(app, text) }),
  'review.evidence': (app) => app.open({ kind: 'evidence', id: openReview(app).question.id, top: 0 }),
  'review.zoom': (app) => {
    const { review } = openReview(app);
    review.zoomed = !review.zoomed;
  },
  'review.shell': (app) => tryChange(app, openReview(app).question),
};

/** The layout of the open review. Its `review` is stored in the UI state, so callers may change it. */
export function openReview(app: App): ReviewLayout {
  const { model } = app;
  const question = reviewedQuestion(model);
  if (!question) throw invalid('That question no longer needs an answer.');
  const layout = reviewLayout(model, question, layoutOf(model).body);
  layout.review.top = layout.top;
  app.ui.reviews.set(reviewKey(app.view.project, question.id), layout.review);
  return layout;
}

/** Moves one line. A line taller than the view is scrolled to its end before the cursor leaves it. */
export function moveCursor(app: App, by: 1 | -1): void {
  const { review, diff, rows, top, height } = openReview(app);
  const hidden = by === 1 ? rows.rowOf(review.line + 1) > top + height : rows.rowOf(review.line) < top;
  if (hidden) review.top += by;
  else review.line = clamp(review.line + by, 0, diff.lines.length - 1);
}

/** Scrolls the diff, keeping the cursor at the same height on screen. */
export function scrollReview(app: App, by: number): void {
  const { review, rows, top, height } = openReview(app);
  review.line = rows.lineAt(Math.max(top, rows.rowOf(review.line)) + by);
  review.top = clamp(top + by, 0, rows.length - height);
}

export function pageReview(app: App, direction: 1 | -1): void {
  scrollReview(app, direction * Math.max(1, openReview(app).height - 2));
}

/** A click moves the cursor. A second click on the same line opens its comment. */
export function clickLine(app: App, line: number): void {
  const { review } = openReview(app);
  if (review.line === line) editComment(app);
  review.line = line;
}

export function showFile(app: App, file: number): void {
  const layout = openReview(app);
  show(layout, layout.diff.starts.file[file] ?? 0);
}

/** Saving an empty comment deletes it. */
export function saveComment(app: App, editor: CommentDialog, line: number): void {
  const { comments, drafts } = openReview(app).review;
  const text = editor.field.text.trim();
  if (text) comments.set(line, text);
  else comments.delete(line);
  drafts.delete(line);
  app.close(editor);
}

/** Closes the comment editor and keeps the text as a draft for the next time it is opened. */
export function dismissComment(app: App, editor: CommentDialog): void {
  const { comments, drafts } = openReview(app).review;
  const { line, field } = editor;
  app.close(editor);
  drafts.delete(line);
  if (field.text.trim() === '' || (line !== null && field.text === comments.get(line))) return;
  drafts.set(line, field.text);
  const key = app.keymap.label(line === null ? 'approval.reject' : 'review.comment');
  app.say(`What you typed is kept as a draft. Press ${key}${line === null ? '' : ' on this line'} to go on with it.`);
}

function editComment(app: App): void {
  const { question, review, diff } = openReview(app);
  const { line, drafts, comments } = review;
  if (!takesLineComments(question)) throw invalid("This is not a worker's change, so its lines take no comments.");
  if (!diff.lines[line]?.number) throw invalid('Move to a line that has a number, and comment on that.');
  app.open({ kind: 'comment', line, field: newField(drafts.get(line) ?? comments.get(line) ?? '', true) });
}

function deleteComment(app: App): void {
  const { line, comments, drafts } = openReview(app).review;
  const text = drafts.get(line) ?? comments.get(line);
  if (text === undefined) throw invalid('This line has no comment.');
  app.confirm('Delete this comment?', text, 'Delete it', () => {
    comments.delete(line);
    drafts.delete(line);
  });
}

function nextComment(app: App): void {
  const { review } = openReview(app);
  const lines = [...review.comments.keys(), ...review.drafts.keys()].filter((line) => line !== null);
  const [first] = lines.sort((a, b) => a - b);
  if (first === undefined)
    throw invalid(`No line has a comment. Press ${app.keymap.label('review.comment')} to add one.`);
  review.line = lines.find((line) => line > review.line) ?? first;
}

function jump(app: App, unit: Unit, by: 1 | -1): void {
  const layout = openReview(app);
  const starts = layout.diff.starts[unit];
  const start = starts[starts.findLastIndex((each) => each <= layout.review.line) + by];
  if (start === undefined) throw invalid(`This is the ${by === 1 ? 'last' : 'first'} ${unit}.`);
  show(layout, start);
}

function show({ review, diff, rows }: ReviewLayout, start: number): void {
  review.line = firstChange(diff, start);
  review.top = rows.rowOf(start);
}

/** Searches forward from the cursor, wrapping at the end. An empty text repeats the last search. */
function search(app: App, typed: string): void {
  const { review, diff, rows, height } = openReview(app);
  review.search = typed || review.search;
  if (review.search === '') return;
  const wanted = review.search.toLowerCase();
  const matches = diff.lines.flatMap(({ text }, index) => (text.toLowerCase().includes(wanted) ? index : []));
  const line = matches.find((index) => index > review.line) ?? matches[0];
  if (line === undefined) throw invalid(`No match for "${review.search}".`);
  Object.assign(review, { line, top: rows.rowOf(line) - Math.floor(height / 2) });
  const again = `${app.keymap.label('review.find')} then ${app.keymap.label('dialog.accept')}`;
  app.say(`Match ${matches.indexOf(line) + 1} of ${matches.length}. Press ${again} for the next.`);
}
