import { invalid } from '../../state/model/common/errors.ts';
import type { TaskFields } from '../../state/model/plan/task.ts';
import { commaList } from '../declarations/values.ts';
import { sendAndPrint } from '../project.ts';
import type { Consent } from '../proposals.ts';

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
  /** An empty string clears the deadline. */
  deadline?: string;
  covers?: string[];
}

export async function add(words: string[], flags: FieldFlags & Consent & { ai: boolean }): Promise<void> {
  const [text, fields] = [words.join(' '), fieldsOf(flags)];
  if (flags.ai) return (await import('./task-drafting.ts')).draft({ kind: 'add', text, fields }, flags);
  if (flags.dryRun) throw invalid('--dry-run shows a draft, and with --no-ai there is none. Leave one of them out.');
  return sendAndPrint({ type: 'task.add', task: { ...fields, title: text } });
}

export function edit(task_id: number, flags: FieldFlags): Promise<void> {
  const fields = fieldsOf(flags);
  if (Object.keys(fields).length === 0)
    throw invalid(`Say what to change, such as: cloop task edit ${task_id} --title "…". For all fields add --help.`);
  return sendAndPrint({ type: 'task.edit', task_id, fields });
}

export const remove = (task_id: number): Promise<void> => sendAndPrint({ type: 'task.remove', task_id });
export const skip = (task_id: number): Promise<void> => sendAndPrint({ type: 'task.skip', task_id });
export const restore = (task_id: number): Promise<void> => sendAndPrint({ type: 'task.restore', task_id });
export const revert = (task_id: number): Promise<void> => sendAndPrint({ type: 'task.revert', task_id });
export const takeOver = (task_id: number): Promise<void> => sendAndPrint({ type: 'task.take_over', task_id });
export const move = (task_id: number, direction: 'up' | 'down'): Promise<void> =>
  sendAndPrint({ type: 'task.move', task_id, direction });
export const fail = (task_id: number, words: string[]): Promise<void> =>
  sendAndPrint({ type: 'task.fail', task_id, reason: words.join(' ') });
export const tag = (task_id: number, tags: string[]): Promise<void> =>
  sendAndPrint({ type: 'task.tag', task_id, tags: tags.flatMap(commaList) });
export const untag = (task_id: number, tags: string[]): Promise<void> =>
  sendAndPrint({ type: 'task.untag', task_id, tags: tags.flatMap(commaList) });
export const annotate = (task_id: number, words: string[]): Promise<void> =>
  sendAndPrint({ type: 'task.annotate', task_id, text: words.join(' ') });
export const tellWorker = (task_id: number, words: string[]): Promise<void> =>
  sendAndPrint({ type: 'task.tell', task_id, text: words.join(' ') });

/** Only the fields that were given. */
function fieldsOf(flags: FieldFlags): TaskFields {
  const { title, description, priority, role, acceptance, files, tags, covers } = flags;
  const fields: TaskFields = {
    ...{ title, description, priority, role, acceptance, files, tags, covers },
    deadline: flags.deadline === '' ? null : flags.deadline,
    depends_on: flags.dependsOn,
    checks: flags.check,
    may_edit: flags.mayEdit,
    max_minutes: flags.maxMinutes === 0 ? null : flags.maxMinutes,
    worker: flags.worker === '' ? null : flags.worker,
  };
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
}
