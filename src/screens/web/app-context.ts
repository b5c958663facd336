import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { Command, View } from '../../machine/protocol.ts';
import type { Task } from '../../state/model/plan/task.ts';
import type { JournalEntry } from '../../state/model/run/journal.ts';
import type { Question } from '../../state/model/run/question.ts';
import type { Viewer } from '../../state/model/views/dashboard.ts';
import type { TaskState } from '../../state/model/views/status.ts';
import type { Connection } from './connection.ts';
import type { Route } from './route.ts';

export type Dialog =
  | { kind: 'add' | 'do' | 'goal' | 'another goal' | 'workers' | 'help' }
  /** `version` is the plan's when the dialog opened. */
  | { kind: 'edit'; task: Task; version: number }
  | { kind: 'retry' | 'tell' | 'accept'; task: Task }
  /** `unlanded` is true if the task has work that is in no commit. */
  | { kind: 'done'; task: Task; unlanded: boolean }
  | { kind: 'approve'; question: Question };

/** All that a view may read and do. */
export interface AppContext {
  connection: Connection;
  view: View;
  viewer: Viewer;
  journal: JournalEntry[];
  states: Map<number, TaskState>;
  route: Route;
  /** The task that the route names, if the plan has it. */
  task: Task | undefined;
  online: boolean;
  open(dialog: Dialog | null): void;
  /** Sends a command, and shows its result or error. Resolves to true on success. */
  sendCommand(command: Command): Promise<boolean>;
  showMessage(message: string): void;
  showError(error: unknown): void;
}

export const AppProvider = createContext<AppContext | null>(null);

export function useApp(): AppContext {
  const app = useContext(AppProvider);
  if (!app) throw new Error('useApp was called outside AppProvider');
  return app;
}

/** The owner signed in with the one-time key. Team members and tokens have other names. */
export function isOwner({ name }: Viewer): boolean {
  return name === 'browser';
}
