import type { Proposal } from '../../state/model/plan/changes.ts';
import type { PlanDiff } from '../../state/model/plan/diff.ts';
import type { Task } from '../../state/model/plan/task.ts';
import type { CaseScore } from '../../state/model/proof/score.ts';
import type { Field } from './draw/field.ts';

export interface Choice {
  /** A long list runs out of keys. */
  key?: string;
  label: string;
  /** At the right end of its row. */
  aside?: string;
  /** Without one, the choice just closes the menu. */
  pick?(): unknown;
}

export interface MenuDialog {
  kind: 'menu';
  title: string;
  text: string;
  choices: Choice[];
  index: number;
  wide?: true;
  /** It is about no task, and so stays open when the run moves on to a queued goal. */
  anyGoal?: true;
  /** What Esc does besides closing it. */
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
  /** A rejection keeps the dialog, with the reason and what was typed. */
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
  /** The question shown. */
  id: string;
  /** An index into its options. One past the last is the user's own answer. */
  index: number;
  field: Field;
  top: number;
}

/** A comment typed in a review, with the diff in view. */
export interface CommentDialog {
  kind: 'comment';
  /** Null for the overall comment, which sends the rejection. */
  line: number | null;
  field: Field;
}

/** All that stands beside the diff of the question `id`. */
export interface EvidenceDialog {
  kind: 'evidence';
  id: string;
  top: number;
}

/** What came of a call to a model. */
export interface Answer {
  title: string;
  text?: string;
  failed?: true;
  /** What it has changed in the plan, and what it would. */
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
