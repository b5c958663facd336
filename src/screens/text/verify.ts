import type { Reverified } from '../../machine/protocol.ts';
import { oneLine } from '../../state/model/common/text.ts';
import { paint } from './output.ts';
import { table } from './table.ts';

export function verifyLines({ tasks, project, ok }: Reverified): string[] {
  if (tasks.length === 0 && project.length === 0) return ['No task is done yet, so there is nothing to verify.'];
  const ofTasks = tasks.map(({ id, title, proof, failing }) => [
    `#${id}`,
    paint[proof === 'stale' ? 'bad' : 'plain'](proof ?? ''),
    oneLine(failing.length > 0 ? `${title} (failing: ${failing.join(', ')})` : title),
  ]);
  const ofProject = project.map(({ command, status, already_red }) => [
    'project',
    status === 'passed' ? 'green' : paint[already_red ? 'warning' : 'bad']('red'),
    oneLine(already_red ? `${command} (red before this work too, perhaps for another reason)` : command),
  ]);
  const verdict = ok
    ? paint.good('Nothing has gone stale.')
    : paint.bad('Some checks now fail. To have them fixed: cloop run');
  return [...table([...ofTasks, ...ofProject]), '', verdict];
}
