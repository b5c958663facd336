import { runShell } from '../../host/services/shell.ts';
import { connect } from '../../host/transport/connect.ts';
import { note } from '../../screens/text/output.ts';
import { projectToChange } from '../project.ts';
import { ensureTrusted } from '../trust.ts';

/** The host reserves the workspace for this shell until the connection closes. */
export async function shell(task_id: number): Promise<number> {
  const layout = projectToChange();
  await ensureTrusted(layout);
  const { client, close } = await connect(layout, 'detached');
  try {
    const { message, ...place } = await client.send({ type: 'task.workspace', task_id });
    note(`${message} Leave with: exit`);
    return await runShell(layout, place);
  } finally {
    await close();
  }
}
