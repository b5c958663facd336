/** The review of an approval's diff. It takes the whole window. */

import { plural } from '../../../../state/model/common/text.ts';
import { findTask } from '../../../../state/model/project.ts';
import { clamp, type Rect } from '../../draw/geometry.ts';
import { clickable, clip, join, type Row, seg, slice, space } from '../../draw/row.ts';
import { type Panel, textArea } from '../../draw/scene.ts';
import { STYLE } from '../../draw/style.ts';
import { inboxQuestions } from '../../selectors.ts';
import type { Model } from '../../state.ts';
import { inputRows } from '../dialogs/box.ts';
import { verdictRow } from '../dialogs/inbox.ts';
import { clipStart, fileRow, totalRow } from '../diff.ts';
import { askerOf } from '../inbox.ts';
import { evidenceRows } from './evidence.ts';
import type { ReviewLayout } from './layout.ts';

/** With fewer rows than this, the evidence is shown without headings. */
const HEADINGS_FROM_HEIGHT = 10;

export function reviewPanels(model: Model, layout: ReviewLayout): Panel[] {
  const { files, evidence, overall } = layout.rects;
  return [
    files && filesPanel(layout, files),
    evidence && evidencePanel(model, layout, evidence),
    diffPanel(model, layout),
    overall && overallPanel(layout, overall),
  ].filter((panel) => panel !== undefined);
}

function diffPanel(
  model: Model,
  { question, review, diff, rects, rows, top, height, editor, cursor }: ReviewLayout,
): Panel {
  const { project } = model.view;
  const inbox = inboxQuestions(project);
  const task = findTask(project, question.task_id ?? 0);
  const count = review.comments.size;
  const file = diff.lines[review.line]?.file ?? 0;
  // Without a file list, show the file's name in the frame once its heading has scrolled away.
  const path = !rects.files && rows.rowOf(diff.starts.file[file] ?? 0) < top ? diff.files[file]?.path : undefined;
  const place = inbox.length > 1 ? [seg(`${inbox.indexOf(question) + 1} of ${inbox.length}`)] : [];
  return {
    rect: rects.diff,
    frame: {
      tone: rects.overall ? 'idle' : 'focus',
      title: [seg(task ? `${askerOf(question)} · ${task.title}` : askerOf(question), STYLE.heading)],
      aside: join([path ? [seg(clipStart(path, rects.diff.width / 2), STYLE.strong)] : [], place], space(2)),
      foot: editor ? [] : verdictRow(model, question, count),
      scroll: { top, shown: height, total: rows.length },
    },
    rows: slice(rows, top, height).map((row) => clip(row, rects.diff.width - 3)),
    cursor,
    target: { kind: 'dialog' },
  };
}

function filesPanel({ diff, review }: ReviewLayout, rect: Rect): Panel {
  const current = diff.lines[review.line]?.file ?? 0;
  const shown = Math.min(diff.files.length, rect.height - 2);
  const top = clamp(current - Math.floor(shown / 2), 0, diff.files.length - shown);
  const commented = [...review.comments.keys()].map((line) => diff.lines[line]?.file);
  const rows = diff.files.slice(top, top + shown).map((file, y) => {
    const index = top + y;
    const count = commented.filter((each) => each === index).length;
    const lead = [seg(index === current ? '▸' : ' ', STYLE.heading)];
    const tail = count > 0 ? [seg(`●${count} `, STYLE.warning)] : [];
    const row = fileRow(lead, file, tail, rect.width - 3, index === current ? STYLE.heading : STYLE.plain);
    return clickable([...row, space(1)], { kind: 'file', index });
  });
  const footAside = shown < diff.files.length ? [seg(`${current + 1} of ${diff.files.length}`, STYLE.muted)] : [];
  return {
    rect,
    frame: { tone: 'idle', title: totalRow(diff), footAside, scroll: { top, shown, total: diff.files.length } },
    rows,
  };
}

function evidencePanel({ keymap }: Model, { question }: ReviewLayout, rect: Rect): Panel {
  const { width, height } = textArea(rect);
  const rows = evidenceRows(question, width, height < HEADINGS_FROM_HEIGHT);
  const caveats = question.review?.caveats.length ?? 0;
  const more: Row = [seg(keymap.label('review.evidence'), STYLE.heading), seg(' read all')];
  return {
    rect,
    frame: {
      tone: 'idle',
      title: [seg('Evidence', STYLE.strong)],
      aside: caveats > 0 ? [seg(plural(caveats, 'caveat'), STYLE.warning)] : [],
      footAside: rows.length > height ? more : [],
    },
    padded: true,
    rows: rows.slice(0, height),
    target: { kind: 'action', id: 'review.evidence' },
  };
}

function overallPanel({ review, editor }: ReviewLayout, rect: Rect): Panel | undefined {
  if (!editor) return undefined;
  const { width, height } = textArea(rect);
  const count = review.comments.size;
  const title = count > 0 ? `Reject the change, with ${plural(count, 'comment')} on its lines` : 'Reject the change';
  const example = count > 0 ? 'Anything about the whole change, if you like' : 'What should be different?';
  return {
    rect,
    frame: { tone: 'focus', title: [seg(title, STYLE.heading)], foot: [seg('For the next attempt', STYLE.muted)] },
    padded: true,
    ...inputRows(editor.field, 0, width, height, example),
    target: { kind: 'dialog' },
  };
}
