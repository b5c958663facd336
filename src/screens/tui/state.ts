/** All that the workbench keeps for itself: focus, scroll and drafts. The rest is the host's. */

import type { PaneFrame, ResultOf, View } from '../../machine/protocol.ts';
import type { JournalEntry } from '../../state/model/run/journal.ts';
import type { Tone } from '../../state/model/views/narrate.ts';
import type { ProjectEntry } from '../../state/model/views/project-entry.ts';
import type { AnswerDialog, Dialog } from './dialog.ts';
import type { Size } from './draw/geometry.ts';
import type { Keymap } from './keys/keymap.ts';
import type { Replies } from './query.ts';
import type { Reviews } from './review.ts';

export const TASK_TABS = ['terminal', 'details', 'diff', 'proof', 'prompt', 'attempts'] as const;
export const RUN_TABS = ['plan', 'history', 'log', 'summary', 'goal'] as const;
export type Tab = (typeof TASK_TABS)[number] | (typeof RUN_TABS)[number];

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
  /** The selected task's id, and where it last stood in the list, for when it disappears. */
  selected: number | null;
  selectedIndex: number;
  listTop: number;
  filter: string;
  tab: Tab;
  /** Null leaves the position to the tab, which then follows its end or the selected task. */
  tabTop: number | null;
  /** The pane last focused, the one that has the keyboard, and a finished one kept beside the live ones. */
  pane: string | null;
  typing: string | null;
  reopened: string | null;
  /** The first line shown in each pane that does not follow its tail. */
  paneTops: Map<string, number>;
  search: Search | null;
  /** Null is the newest snapshot; with no mark, a snapshot is compared with the one before it. */
  history: { version: number | null; mark: number | null };
  /** The last one is on top and has the keyboard. */
  dialogs: Dialog[];
  /** Shown until the next key, or until there is news and it has had time to be read. */
  message: Message | null;
  /** The call to a model that is under way, and the answer to the last one until the user has dealt with it. */
  consulting: { doing: string; since: string; cancelled?: true } | null;
  answer: AnswerDialog | null;
  reviews: Reviews;
  /** The shells that hold a waiting change, by task and tree, and the one that is being set up. */
  trials: Map<string, string>;
  preparing: { task_id: number; since: string } | null;
  /** The review that the user has left for a shell, and how the screen stood behind it. */
  awayFrom: { question: string; tab: Tab; zoomed: boolean } | null;
  /** A run has been asked for and is not there yet. */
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
    consulting: null,
    answer: null,
    reviews: new Map(),
    trials: new Map(),
    preparing: null,
    awayFrom: null,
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
  /** `none`: the folder has no project yet. */
  link: 'none' | 'connecting' | 'online' | 'lost';
  view: View;
  /** The user's other projects. */
  others: readonly ProjectEntry[];
  /** The project is in supervisor mode, or the next run will put it there. */
  supervised: boolean;
  /** What the workbench's own flags say of `--in-place`. */
  inPlace?: boolean;
  journal: readonly JournalEntry[];
  frames: ReadonlyMap<string, PaneFrame>;
  replies: Replies;
  ui: Ui;
}
