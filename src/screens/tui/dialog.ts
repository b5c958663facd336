import type { Proposal } from '../../state/model/plan/changes.ts';
import type { PlanDiff } from '../../state/model/plan/diff.ts';
import type { Task } from '../../state/model/plan/task.ts';
import type { CaseScore } from '../../state/model/proof/score.ts';
import type { Field } from './draw/field.ts';

export interface Choice {
  /** The hotkey. Choices far down a long list have none. */
  key?: string;
  label: string;
  /** Shown at the right end of the row. */
  aside?: string;
  /** If omitted, the choice just closes the menu. */
  pick?(): unknown;
}

export interface MenuDialog {
  kind: 'menu';
  title: string;
  text: string;
  choices: Choice[];
  index: number;
  wide?: true;
  /** The dialog is not about a task, so it stays open when the run moves on to a queued goal. */
  anyGoal?: true;
  /** Called after Esc closes the dialog. */
  cancel?(): void;
}

export interface PromptDialog {
  kind: 'prompt';
  title: string;
  text: string;
  /** Shown in the empty field. */
  example: string;
  field: Field;
  error: string | null;
  anyGoal?: true;
  /** If this rejects, the dialog reopens with the error and the typed text. */
  submit(text: string): Promise<unknown>;
  cancel?(): void;
}

/** A filter or a search, typed in the status line. */
export interface FindDialog {
  kind: 'find';
  label: string;
  field: Field;
  changed?(text: string): void;
  submit?(text: string): unknown;
}

export interface PaletteDialog {
  kind: 'palette';
  field: Field;
  index: number;
}

export interface HelpDialog {
  kind: 'help';
  top: number;
}

export interface FormDialog {
  kind: 'form';
  /** The task as it was when the form opened, and the plan's version then. Null for a new task. */
  base: { task: Task; version: number } | null;
  /** One for each of `FORM_FIELDS`. */
  fields: Field[];
  index: number;
  error: string | null;
}

export interface InboxDialog {
  kind: 'inbox';
  /** The id of the question shown. */
  id: string;
  /** The selected option. One past the last option is the user's own answer. */
  index: number;
  field: Field;
  top: number;
}

/** A comment typed in a review, with the diff in view. */
export interface CommentDialog {
  kind: 'comment';
  /** The line commented on, or null for the overall comment, which sends the rejection. */
  line: number | null;
  field: Field;
}

/** The full evidence for the approval with this `id`. */
export interface EvidenceDialog {
  kind: 'evidence';
  id: string;
  top: number;
}

/** The result of a model call. */
export interface Answer {
  title: string;
  text?: string;
  failed?: true;
  /** `changed` is what the call has already changed in the plan. `offer` is a change that the user may apply. */
  changed?: PlanDiff;
  offer?: Proposal;
  scores?: CaseScore[];
  choices?: Choice[];
}

export interface AnswerDialog extends Answer {
  kind: 'answer';
  choices: Choice[];
  top: number;
}

export type Dialog =
  | AnswerDialog
  | MenuDialog
  | PromptDialog
  | FindDialog
  | PaletteDialog
  | HelpDialog
  | FormDialog
  | InboxDialog
  | CommentDialog
  | EvidenceDialog;

/** The hotkey of a list's choice: `1` to `9`, and none after that. */
export function digitKey(index: number): string | undefined {
  return index < 9 ? String(index + 1) : undefined;
}
