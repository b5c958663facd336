import { connect } from '../../host/transport/connect.ts';
import { endOfRun } from '../../screens/text/follow.ts';
import { print, warn } from '../../screens/text/output.ts';
import { oneLine } from '../../state/model/common/text.ts';
import { projectToChange } from '../project.ts';

/** Unless `--after-tasks` is given, returns only once the workers have exited. */
export async function pause({ afterTasks }: { afterTasks?: boolean }): Promise<void> {
  const { client, warnings, close } = await connect(projectToChange(), 'temporary');
  try {
    warn(...warnings);
    const ended = client.view().run && !afterTasks ? endOfRun(client) : null;
    // The run may end by itself, and its host exit, before this request arrives.
    const paused = client.send({ type: 'run.pause', when: afterTasks ? 'after_tasks' : 'now' });
    const { message } = await (ended ? Promise.race([ended, paused.then(() => ended)]) : paused);
    print(oneLine(message));
  } finally {
    await close();
  }
}
