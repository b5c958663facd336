import type { ActionId } from './keys/table.ts';
import type { Tab } from './state.ts';

/** What a mouse click can hit. */
export type Target =
  | { kind: 'action'; id: ActionId }
  | { kind: 'tasks' }
  | { kind: 'task'; id: number }
  | { kind: 'pane'; id: string }
  | { kind: 'tabs' }
  | { kind: 'tab'; tab: Tab }
  | { kind: 'version'; version: number }
  /** A line or a file of the diff on screen. */
  | { kind: 'line' | 'file'; index: number }
  | { kind: 'dialog' }
  /** A choice, option, command or field of the open dialog. */
  | { kind: 'item'; index: number };
