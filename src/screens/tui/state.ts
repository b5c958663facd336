/** The workbench's own state: focus, scroll positions and drafts. Everything else comes from the host. */

import type { PaneFrame, ResultOf, View } from '../../machine/protocol.ts';
import type { JournalEntry } from '../../state/model/run/journal.ts';
import type { Tone } from '../../state/model/views/narrate.ts';
import type { ProjectEntry } from '../../state/model/views/project-entry.ts';
import type { AnswerDialog, Dialog } from './dialog.ts';
import type { Size } from './draw/geometry.ts';
import type { Keymap } from './keys/keymap.ts';
import type { Replies } from './query.ts';
import type { Reviews } from './review.ts';
import type { Tab } from './tabs.ts';

export type Focus = 'tasks' | 'terminal' | 'tabs';

export interface Search {
  text: string;
  /** Null when the search is in the open tab. */
  pane: string | null;
  matches: ResultOf<'pane.search'>;
  current: number;
}

export interface Message {
  text: string;
  tone: Tone;
  at: number;
}

export interface Ui {
  focus: Focus;
  zoomed: boolean;
  /** The selected task's id. `selectedIndex` is its last position, used if the task leaves the list. */
  selected: number | null;
  selectedIndex: number;
  listTop: number;
  filter: string;
  tab: Tab;
  /** The tab's scroll position. If null, the tab follows its end or the selected task. */
  tabTop: number | null;
  /**
   * Pane ids: `pane` was focused last, `typing` has the keyboard, and `reopened` has ended but is shown beside the live
   * ones.
   */
  pane: string | null;
  typing: string | null;
  reopened: string | null;
  /** The first line shown in each pane that is scrolled back instead of following its output. */
  paneTops: Map<string, number>;
  search: Search | null;
  /** The selected snapshot (null for the newest), and the one to compare it with (null for the one before it). */
  history: { version: number | null; mark: number | null };
  /** A stack: the last dialog is on top and has the keyboard. */
  dialogs: Dialog[];
  /**
   * The status line's message. Shown until the next key, or until it has had time to be read and a newer event exists.
   */
  message: Message | null;
  /** The user's model call in progress. `answer` is the result of the last one, kept until the user deals with it. */
  modelCall: { doing: string; since: string; cancelled?: true } | null;
  answer: AnswerDialog | null;
  reviews: Reviews;
  /**
   * The panes of shells opened on a copy of a waiting change, keyed by task and tree. `preparing` is the one being set
   * up.
   */
  changeShells: Map<string, string>;
  preparing: { task_id: number; since: string } | null;
  /** The review that the user left for a shell, with the tab and zoom to restore. */
  reviewToResume: { question: string; tab: Tab; zoomed: boolean } | null;
  /** A run was requested but has not started yet. */
  starting: boolean;
  /** The workbench closes as soon as the run has stopped. */
  leaving: boolean;
}

export function newUi(): Ui {
  return {
    focus: 'tasks',
    zoomed: false,
    selected: null,
    selectedIndex: 0,
    listTop: 0,
    filter: '',
    tab: 'details',
    tabTop: null,
    pane: null,
    typing: null,
    reopened: null,
    paneTops: new Map(),
    search: null,
    history: { version: null, mark: null },
    dialogs: [],
    message: null,
    modelCall: null,
    answer: null,
    reviews: new Map(),
    changeShells: new Map(),
    preparing: null,
    reviewToResume: null,
    starting: false,
    leaving: false,
  };
}

/** Everything a view may read. */
export interface Model {
  size: Size;
  now: number;
  keymap: Keymap;
  banner: string | null;
  /** The connection to the host. `none` means that the folder has no project yet. */
  link: 'none' | 'connecting' | 'online' | 'lost';
  view: View;
  /** The user's other projects. */
  others: readonly ProjectEntry[];
  /** The project is in supervisor mode, or the next run will put it there. */
  supervised: boolean;
  /** Whether the workbench's command-line flags force an in-place run (true) or rule one out (false). */
  inPlaceFlag?: boolean;
  journal: readonly JournalEntry[];
  frames: ReadonlyMap<string, PaneFrame>;
  replies: Replies;
  ui: Ui;
}
