/** The footer: the keys that work now, most useful first, as many as fit. */

import { hasFailed } from '../../../state/model/plan/task.ts';
import { openQuestions } from '../../../state/model/project.ts';
import type { Question } from '../../../state/model/run/question.ts';
import { optionsOf } from '../../../state/model/run/question.ts';
import { hasUnlandedWork, hasWorkToLand } from '../../../state/model/views/status.ts';
import { FORM_FIELDS } from '../../task-form.ts';
import { clickable, join, type Row, rowWidth, seg, space, spread } from '../draw/row.ts';
import { STYLE } from '../draw/style.ts';
import { whyNot } from '../keys/availability.ts';
import { mainMode, modeOf } from '../keys/mode.ts';
import type { ActionId, MainAction } from '../keys/table.ts';
import { diffOf, reviewKey, takesLineComments } from '../review.ts';
import {
  hasPlan,
  inboxQuestions,
  isAnswered,
  isRefusedByJudge,
  lanesOfTask,
  nextWaitingLane,
  questionOfTask,
  selectedTask,
} from '../selectors.ts';
import type { Model } from '../state.ts';
import { dialogPanel } from './dialogs/index.ts';
import { alertsElsewhere } from './inbox.ts';
import type { Layout } from './layout.ts';

type Hint<Id = ActionId> = [id: Id, word: string];
type Hints<Id = ActionId> = (Hint<Id> | false | undefined)[];

const GAP = 2;

export function footerRow(model: Model, layout: Layout): Row {
  const width = model.size.width - 2;
  const inMain = !model.ui.typing && model.ui.dialogs.length === 0;
  const always: Hints = inMain
    ? [
        ['app.help', 'help'],
        ['app.quit', 'quit'],
      ]
    : [];
  const end = join(draw(model, always), space(GAP));
  const hints = inMain
    ? mainHints(model, layout).filter((hint) => hint && !whyNot(hint[0], model))
    : otherHints(model, layout);
  let room = width - rowWidth(end);
  const fitting = draw(model, hints).filter((row) => {
    room -= rowWidth(row) + GAP;
    return room >= 0;
  });
  return spread(join(fitting, space(GAP)), end, width);
}

function draw({ keymap }: Model, hints: Hints): Row[] {
  return hints.flatMap((hint) => {
    const [key] = hint ? keymap.labels(hint[0]) : [];
    return hint && key
      ? [clickable([seg(key, STYLE.heading), seg(` ${hint[1]}`)], { kind: 'action', id: hint[0] })]
      : [];
  });
}

function mainHints(model: Model, layout: Layout): Hints<MainAction> {
  const { ui } = model;
  const run = runHints(model);
  const zoom: Hint<MainAction> = ['focus.zoom', ui.zoomed ? 'unzoom' : 'zoom'];
  const inDiff: Hints<MainAction> = [
    ['diff.next_file', 'next file'],
    ['diff.next_hunk', 'next hunk'],
  ];
  if (layout.welcome)
    return [
      ...run,
      ['plan.add', 'add a task'],
      ['goal.do', 'do one thing'],
      ['run.goal', model.view.run ? 'another goal' : 'change the goal'],
    ];
  if (ui.search) return [['find.next', 'next'], ['find.previous', 'previous'], ['focus.back', 'end the search'], zoom];
  if (mainMode(model) === 'history') {
    const browse: Hint<MainAction> = layout.focus === 'tabs' ? ['move.down', 'older'] : ['focus.next', 'browse'];
    return [
      browse,
      ['history.mark', 'compare'],
      ['history.restore', 'restore'],
      ['plan.undo', 'undo'],
      ['plan.redo', 'redo'],
      ['tab.next', 'next tab'],
      ...run,
    ];
  }
  if (isAnswered(model.view.project) && !layout.tasks && layout.tabs)
    return [
      ...run,
      ['goal.do', 'do one thing'],
      ['move.down', 'scroll'],
      ['tab.next', 'next tab'],
      ['find.start', 'search'],
    ];
  if (layout.focus === 'tabs') {
    return [
      ...run,
      ['move.down', 'scroll'],
      ...inDiff,
      ['tab.next', 'next tab'],
      ['find.start', 'search'],
      zoom,
      ['focus.back', 'back'],
    ];
  }
  if (layout.focus === 'terminal' && layout.current) {
    const { id, live, kind } = layout.current;
    const scroll: Hint<MainAction> = ui.paneTops.has(id) ? ['pane.follow', 'follow'] : ['move.up', 'scroll'];
    return [
      live && ['task.open', 'type'],
      kind === 'task' && ['task.take_over', 'take over'],
      scroll,
      ['find.start', 'search'],
      zoom,
      kind === 'shell' && ['pane.close', 'close'],
      ['focus.back', 'back'],
      ...run,
    ];
  }
  return [
    ui.filter !== '' && ['focus.back', 'clear the filter'],
    ...run,
    ...inDiff,
    ui.filter === '' && pageHint(layout),
    ...taskHints(model),
    model.others.length > 0 && ['app.projects', 'projects'],
    Boolean(model.view.project.queue?.length) && ['goal.queue', 'queue'],
    ['goal.do', 'do'],
    ['tab.next', 'next tab'],
    ['focus.next', 'focus'],
    zoom,
    ['app.palette', 'commands'],
  ];
}

function pageHint({ pages, page }: Layout): Hint<MainAction> | false {
  if (pages[page + 1]?.[0]?.kind === 'task') return ['move.page_down', 'next page'];
  return page > 0 && ['move.page_up', 'previous page'];
}

function runHints(model: Model): Hints<MainAction> {
  const { run, project } = model.view;
  const lane = openQuestions(project).length === 0 && nextWaitingLane(model);
  const inbox: Hint<MainAction> = ['run.inbox', lane ? `answer #${lane.task_id}` : 'inbox'];
  const land: Hint<MainAction> | false = hasWorkToLand(project) && ['run.land', 'land'];
  if (run) return [land, ['run.toggle', 'pause'], inbox];
  if (project.status === 'complete' && model.link === 'online')
    return [
      Boolean(project.queue?.length) && ['run.toggle', 'start the queued goal'],
      ['run.goal', 'next goal'],
      inbox,
    ];
  const begun = model.link === 'lost' || project.totals.steps > 0 || Boolean(project.loop?.log.length);
  const word = begun ? 'resume' : hasPlan(model) || model.supervised ? 'start' : 'plan';
  return [land, ['run.toggle', word], inbox];
}

function taskHints(model: Model): Hints<MainAction> {
  const task = selectedTask(model);
  const skip: Hint<MainAction> = ['task.skip', 'skip'];
  const retry: Hint<MainAction> = ['task.retry', 'retry'];
  const edit: Hints<MainAction> = [
    ['plan.edit', 'edit'],
    ['plan.add', 'add'],
  ];
  if (!task) return edit;
  const waits = hasUnlandedWork(model.view.project, task.id);
  if (questionOfTask(model.view, task.id))
    return [['task.open', 'answer'], waits && ['pane.shell', 'try it'], skip, retry, ...edit];
  if (lanesOfTask(model.view, task.id).length > 0)
    return [
      ['task.open', 'type to worker'],
      ['task.tell', 'tell'],
      ['task.take_over', 'take over'],
      skip,
      retry,
      ...edit,
    ];
  if (hasFailed(task))
    return [
      isRefusedByJudge(model.view, task) && ['task.accept', 'accept'],
      retry,
      ['task.note', 'retry with a note'],
      skip,
      waits && ['pane.shell', 'try it'],
      waits && ['task.done', 'land as it is'],
      ['pane.reopen', 'terminal'],
      ...edit,
    ];
  if (task.status === 'done')
    return [
      ['tab.diff', 'diff'],
      ['tab.proof', 'proof'],
      ['pane.reopen', 'terminal'],
      ['task.revert', 'revert'],
      ['plan.add', 'add'],
    ];
  return [...edit, ['plan.amend', 'amend'], ['plan.delete', 'delete'], skip, retry, ['plan.undo', 'undo']];
}

function otherHints(model: Model, { body }: Layout): Hints {
  const dialog = model.ui.dialogs.at(-1);
  const cancel: Hint = ['dialog.cancel', 'cancel'];
  switch (dialog?.kind) {
    case undefined:
      return [['typing.leave', model.ui.reviewToResume ? 'back to the review' : 'take the keyboard back']];
    case 'menu':
      return [['dialog.accept', 'choose'], cancel];
    case 'answer':
      return [
        ['pager.down', 'scroll'],
        ['dialog.cancel', dialog.offer ? 'later' : 'close'],
      ];
    case 'comment':
      return [
        ['dialog.accept', dialog.line === null ? 'send' : 'save'],
        ['field.newline', 'new line'],
        ['dialog.cancel', 'back'],
      ];
    case 'help':
    case 'evidence':
      return [
        ['pager.down', 'scroll'],
        ['dialog.page_down', 'page'],
        ['dialog.cancel', 'close'],
      ];
    case 'prompt':
      return [['dialog.accept', 'accept'], dialog.field.multiline && ['field.newline', 'new line'], cancel];
    case 'find':
    case 'palette':
      return [['dialog.accept', dialog.kind === 'find' ? 'accept' : 'run'], cancel];
    case 'form': {
      const { multiline, listsWorkers } = FORM_FIELDS[dialog.index] ?? {};
      return [
        listsWorkers && ['dialog.accept', 'choose from a list'],
        [multiline || listsWorkers ? 'form.save' : 'dialog.accept', 'save'],
        ['step.next', 'next field'],
        cancel,
      ];
    }
    case 'inbox': {
      const inbox = inboxQuestions(model.view.project);
      const index = inbox.findIndex(({ id }) => id === dialog.id);
      const question = inbox[index];
      const steps: Hints = [
        index > 0 && ['step.previous', 'back'],
        ['dialog.cancel', 'later'],
        (index < inbox.length - 1 || alertsElsewhere(model).length > 0) && ['step.next', 'next'],
      ];
      if (question && modeOf(model) === 'review') return reviewHints(model, question, steps);
      if (modeOf(model) === 'approval')
        return [['approval.approve', 'approve'], ['approval.reject', 'reject'], ['pager.down', 'scroll'], ...steps];
      const { shown = 0, total = 0 } = dialogPanel(model, body)?.frame?.scroll ?? {};
      return [
        ['dialog.accept', 'answer'],
        question && optionsOf(question).length > 0 && ['dialog.down', 'choose'],
        ['question.skip', 'skip'],
        ...steps,
        total > shown && ['dialog.page_down', 'read on'],
      ];
    }
  }
}

/** Approve and reject are left out, because the diff's frame shows them. */
function reviewHints({ ui, view }: Model, question: Question, steps: Hints): Hints {
  const review = ui.reviews.get(reviewKey(view.project, question.id));
  const commented = Boolean(review && (review.comments.has(review.line) || review.drafts.has(review.line)));
  const { starts } = diffOf(question);
  return [
    takesLineComments(question) && ['review.comment', commented ? 'edit' : 'comment'],
    commented && ['review.delete', 'delete'],
    starts.file.length > 1 && ['review.next_file', 'file'],
    starts.hunk.length > 1 && ['review.next_hunk', 'hunk'],
    takesLineComments(question) && ['review.shell', 'try it'],
    ['review.zoom', review?.zoomed ? 'unzoom' : 'zoom'],
    ...steps,
    ['review.find', 'search'],
    ['review.evidence', 'evidence'],
    Boolean(review?.comments.size) && ['review.next_comment', 'next comment'],
  ];
}
