import { connect } from '../../host/transport/connect.ts';
import { endOfRun } from '../../screens/text/follow.ts';
import { print, warn } from '../../screens/text/output.ts';
import { oneLine } from '../../state/model/common/text.ts';
import { controlled } from '../project.ts';

/** Returns once the workers are really gone. */
export async function pause({ afterTasks }: { afterTasks?: boolean }): Promise<void> {
  const { client, warnings, close } = await connect(controlled(), 'moment');
  try {
    warn(...warnings);
    const ended = client.view().run && !afterTasks ? endOfRun(client) : null;
    // The run may end by itself, and take its host along, before the request arrives.
    const paused = client.send({ type: 'run.pause', when: afterTasks ? 'after_tasks' : 'now' });
    const { message } = await (ended ? Promise.race([ended, paused.then(() => ended)]) : paused);
    print(oneLine(message));
  } finally {
    await close();
  }
}
