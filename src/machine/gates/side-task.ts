import { listSome } from '../../state/model/common/text.ts';
import type { Evidence } from '../../state/model/proof/evidence.ts';
import { newTools } from '../supervisor/tools.ts';
import type { TaskRun } from '../task/task-run.ts';
import type { GateResult } from './result.ts';

/** The one gate of an evaluation or a new tool: the project's files must be as they were. */
export async function sideTask(taskRun: TaskRun): Promise<GateResult> {
  const { repository, library } = taskRun.ports;
  const { change } = taskRun.saved;
  const files = (await repository.changedFiles(change)).map(({ path }) => path);
  const evidence: Evidence = { change, files, checks: [], judges: [], notes: [] };
  if (taskRun.task.kind === 'evaluate') {
    const reason = `An evaluation is read-only, but the worker changed ${listSome(files)}. Its report is discarded.`;
    return files.length > 0 ? { kind: 'breach', setback: { reason }, evidence } : { kind: 'pass', evidence };
  }
  const faults = [
    ...(files.length > 0 ? [`Nothing outside ${library.toolsDir} may change. Put back ${listSome(files)}.`] : []),
    ...(newTools(taskRun.ports).length > 0
      ? []
      : [`${library.toolsDir} holds no new tool with a command.`, ...library.tools().problems]),
  ];
  return faults.length > 0
    ? { kind: 'setback', setback: { reason: faults.join(' ') }, evidence }
    : { kind: 'pass', evidence };
}
