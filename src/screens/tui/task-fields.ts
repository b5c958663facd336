/** The task form as fields with a cursor. */
import type { TaskSpec } from '../../state/model/plan/task.ts';
import { FORM_FIELDS, textsOf } from '../task-form.ts';
import { type Field, newField } from './draw/field.ts';

export function fieldsFor(task: TaskSpec | undefined): Field[] {
  return textsOf(task).map((text, index) => newField(text, FORM_FIELDS[index]?.multiline));
}

export function isChanged(fields: Field[], task: TaskSpec | undefined): boolean {
  return textsOf(task).some((text, index) => text !== fields[index]?.text);
}
