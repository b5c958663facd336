import { invalid } from '../../state/model/errors.ts';
import type { TaskFields } from '../../state/model/task.ts';
import { tell } from '../project.ts';

interface FieldFlags {
  title?: string;
  description?: string;
  priority?: number;
  role?: string;
  dependsOn?: number[];
  check?: string[];
  acceptance?: string[];
  files?: string[];
  mayEdit?: string[];
  tags?: string[];
  maxMinutes?: number;
  worker?: string;
}

export function add(words: string[], flags: FieldFlags & { ai: boolean }): Promise<void> {
  if (flags.ai) throw invalid('Add --no-ai to add the task as typed.');
  return tell({ type: 'task.add', task: { ...fieldsOf(flags), title: words.join(' ') } });
}

export function edit(task_id: number, flags: FieldFlags): Promise<void> {
  const fields = fieldsOf(flags);
  if (Object.keys(fields).length === 0)
    throw invalid(`Say what to change, such as: cloop task edit ${task_id} --title "…". For all fields add --help.`);
  return tell({ type: 'task.edit', task_id, fields });
}

export const remove = (task_id: number): Promise<void> => tell({ type: 'task.remove', task_id });
export const skip = (task_id: number): Promise<void> => tell({ type: 'task.skip', task_id });
export const done = (task_id: number): Promise<void> => tell({ type: 'task.done', task_id });
export const restore = (task_id: number): Promise<void> => tell({ type: 'task.restore', task_id });
export const revert = (task_id: number): Promise<void> => tell({ type: 'task.revert', task_id });

export function reset(task_id: number, { note }: { note?: string }): Promise<void> {
  return tell({ type: 'task.retry', task_id, note });
}

/** Only the fields that were given. */
function fieldsOf(flags: FieldFlags): TaskFields {
  const { title, description, priority, role, acceptance, files, tags } = flags;
  const fields: TaskFields = {
    ...{ title, description, priority, role, acceptance, files, tags },
    depends_on: flags.dependsOn,
    checks: flags.check,
    may_edit: flags.mayEdit,
    max_minutes: flags.maxMinutes === 0 ? null : flags.maxMinutes,
    worker: flags.worker === '' ? null : flags.worker,
  };
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
}
