/** What each key of the main screen does. */

import { newField } from '../draw/field.ts';
import { whyNot } from '../keys/availability.ts';
import type { MainAction } from '../keys/table.ts';
import type { App } from './app.ts';
import { resume } from './connection.ts';
import { nextMatch, startFind } from './find.ts';
import { doNow, nextGoal, showQueue } from './goals.ts';
import { openFirstAlert } from './inbox.ts';
import { cancelCall } from './model-call.ts';
import { back, cycleFocus, cycleTabs, openTab, toggleZoom, turnPage } from './navigate.ts';
import { accept, markDone, retry, tell } from './overrule.ts';
import { closePane, reopenPane, toggleFollow } from './panes.ts';
import { deleteTask, markSnapshot, openForm, restoreSnapshot } from './plan.ts';
import { showProjects } from './projects.ts';
import { askForWorkers, changeWorkers, pause, quit, reset, startRun, verifyAgain } from './run.ts';
import { jumpInDiff, moveBy } from './scroll.ts';
import { sendAndShow } from './send.ts';
import { openShell } from './shell.ts';
import { amend, critique, debate, divide, draftTask, judge, merge, reorder, writeChecks } from './steer.ts';
import { annotate, changeTags, chosenTask, failTask, openTask, retryWithNote, revert, takeOver } from './tasks.ts';
import { race, setWorker } from './workers.ts';

const ACTIONS: Record<MainAction, (app: App) => unknown> = {
  'run.toggle': (app) => (app.link === 'lost' ? resume(app, true) : app.view.run ? pause(app, 'now') : startRun(app)),
  'run.drain': (app) => pause(app, 'after_tasks'),
  'run.interrupt': (app) => (app.view.run ? perform(app, 'run.toggle') : quit(app)),
  'run.more': (app) => changeWorkers(app, 1),
  'run.fewer': (app) => changeWorkers(app, -1),
  'run.workers': askForWorkers,
  'run.inbox': openFirstAlert,
  'run.goal': nextGoal,
  'goal.queue': showQueue,
  'goal.do': doNow,
  'run.providers': (app) => sendAndShow(app, { type: 'providers.retry' }, 'run'),
  'run.reset': reset,
  'run.verify': verifyAgain,
  'run.land': (app) => sendAndShow(app, { type: 'branch.land' }),
  'run.land_merge': (app) => sendAndShow(app, { type: 'branch.land', merge: true }),

  'task.open': openTask,
  'task.skip': (app) => sendAndShow(app, { type: 'task.skip', task_id: chosenTask(app).id }, 'undo'),
  'task.tell': tell,
  'task.retry': retry,
  'task.note': retryWithNote,
  'task.done': markDone,
  'task.accept': accept,
  'task.fail': failTask,
  'task.take_over': takeOver,
  'task.tag': (app) => changeTags(app, 'task.tag'),
  'task.untag': (app) => changeTags(app, 'task.untag'),
  'task.annotate': annotate,
  'task.revert': revert,
  'task.worker': (app) => setWorker(app, chosenTask(app)),
  'task.race': (app) => race(app, chosenTask(app)),
  'task.restore': (app) => sendAndShow(app, { type: 'task.restore', task_id: chosenTask(app).id }),

  'plan.add': (app) => openForm(app),
  'plan.edit': (app) => openForm(app, chosenTask(app)),
  'plan.delete': (app) => deleteTask(app, chosenTask(app)),
  'plan.down': (app) => sendAndShow(app, { type: 'task.move', task_id: chosenTask(app).id, direction: 'down' }),
  'plan.up': (app) => sendAndShow(app, { type: 'task.move', task_id: chosenTask(app).id, direction: 'up' }),
  'plan.undo': (app) => sendAndShow(app, { type: 'plan.undo' }),
  'plan.redo': (app) => sendAndShow(app, { type: 'plan.redo' }),
  'plan.yaml': async (app) => (await app.inputQueue.holdDuring(import('./plan-yaml.ts'))).editAsYaml(app),

  'plan.amend': amend,
  'plan.answer': (app) => app.ui.answer && app.open(app.ui.answer),
  'plan.cancel': cancelCall,
  'plan.draft': draftTask,
  'plan.split': (app) => divide(app, 'split'),
  'plan.decompose': (app) => divide(app, 'decompose'),
  'plan.merge': merge,
  'plan.reorder': reorder,
  'plan.critique': critique,
  'plan.debate': debate,
  'plan.checks': writeChecks,
  'judge.task': (app) => judge(app, chosenTask(app).id),
  'judge.plan': (app) => judge(app, 'plan'),
  'judge.spec': (app) => judge(app, 'spec'),

  'pane.reopen': (app) => reopenPane(app, chosenTask(app)),
  'pane.shell': openShell,
  'pane.close': closePane,
  'pane.follow': toggleFollow,
  'pane.next_page': (app) => turnPage(app, 1),
  'pane.previous_page': (app) => turnPage(app, -1),

  'move.down': (app) => moveBy(app, 1, 'line'),
  'move.up': (app) => moveBy(app, -1, 'line'),
  'move.page_down': (app) => moveBy(app, 1, 'page'),
  'move.page_up': (app) => moveBy(app, -1, 'page'),
  'move.bottom': (app) => moveBy(app, 1, 'end'),
  'move.top': (app) => moveBy(app, -1, 'end'),
  'focus.next': (app) => cycleFocus(app, 1),
  'focus.previous': (app) => cycleFocus(app, -1),
  'focus.back': back,
  'focus.zoom': toggleZoom,
  'find.start': startFind,
  'find.next': (app) => nextMatch(app, 1),
  'find.previous': (app) => nextMatch(app, -1),

  'tab.next': (app) => cycleTabs(app, 1),
  'tab.previous': (app) => cycleTabs(app, -1),
  'tab.details': (app) => openTab(app, 'details'),
  'tab.diff': (app) => openTab(app, 'diff'),
  'tab.proof': (app) => openTab(app, 'proof'),
  'tab.prompt': (app) => openTab(app, 'prompt'),
  'tab.attempts': (app) => openTab(app, 'attempts'),
  'tab.plan': (app) => openTab(app, 'plan'),
  'tab.history': (app) => {
    openTab(app, 'history');
    app.ui.focus = 'tabs';
  },
  'tab.log': (app) => openTab(app, 'log'),
  'tab.summary': (app) => openTab(app, 'summary'),
  'tab.goal': (app) => openTab(app, 'goal'),
  'diff.next_file': (app) => jumpInDiff(app, 'file', 1),
  'diff.previous_file': (app) => jumpInDiff(app, 'file', -1),
  'diff.next_hunk': (app) => jumpInDiff(app, 'hunk', 1),
  'diff.previous_hunk': (app) => jumpInDiff(app, 'hunk', -1),
  'history.mark': markSnapshot,
  'history.restore': restoreSnapshot,

  'app.projects': showProjects,
  'app.palette': (app) => app.open({ kind: 'palette', field: newField(), index: 0 }),
  'app.help': (app) => app.open({ kind: 'help', top: 0 }),
  'app.redraw': (app) => app.tty.redraw(),
  'app.suspend': (app) => app.tty.suspend(),
  'app.quit': quit,
};

export function perform(app: App, id: MainAction): unknown {
  const reason = whyNot(id, app.model);
  return reason ? app.say(reason, 'warning') : ACTIONS[id](app);
}
